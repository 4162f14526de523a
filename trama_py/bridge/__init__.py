"""Checks that R and Python agree."""
