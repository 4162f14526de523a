"""Rows as numbers: R's fingerprints, our row hashes, duplicates and R's random stream."""
