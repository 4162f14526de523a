"""What learns from a numeric problem: our own models, and those of other libraries."""
