"""Reports on a split that was made anywhere."""
