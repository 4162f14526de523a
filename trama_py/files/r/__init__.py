"""R's own files, read and written without R."""
