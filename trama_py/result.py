"""Where stored pickles look for a split result's classes."""

from .splitting.result import Sides, SplitResult

__all__ = ["Sides", "SplitResult"]
