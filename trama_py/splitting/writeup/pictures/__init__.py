"""The pictures of a split. Each takes one entry for each side, and draws a summary whatever the number of rows."""
