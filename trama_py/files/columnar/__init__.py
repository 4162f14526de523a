"""Parquet and Feather, with the mark where pandas, R's arrow and `ler` each look for it."""
