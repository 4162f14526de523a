"""The rows that other R packages draw right after `set.seed(seed)`, with their own sizes."""
