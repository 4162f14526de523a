"""The mark: what it says, its stored form, and how pandas' operations carry it."""
