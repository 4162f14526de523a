"""Any table as columns of R's types."""
