"""The blocks that the mark protects: fit, predict, tune and evaluate."""
