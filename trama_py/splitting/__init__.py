"""The split, its designs and their folds."""
