"""Tables in files, with their types and their mark."""
