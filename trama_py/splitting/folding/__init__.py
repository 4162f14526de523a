"""What `folds` stands on: one file for each package's resamples, and finding the folded rows in another table."""
