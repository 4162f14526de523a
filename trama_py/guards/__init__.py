"""The checks behind every fit, prediction and score."""
