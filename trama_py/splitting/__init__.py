"""The split, its designs and their folds, and the write-up of what was done."""
