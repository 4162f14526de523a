"""Where stored pickles look for a side's classes."""

from .mark.carrier import MarkedFrame, MarkedSeries

__all__ = ["MarkedFrame", "MarkedSeries"]
