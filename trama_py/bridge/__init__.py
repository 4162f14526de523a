"""Checks that R and Python agree."""

from .checks import comparar, conferir

__all__ = ["comparar", "conferir"]
