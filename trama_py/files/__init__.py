"""Tables in files, with their types and their mark."""

from .reading import ler
from .writing import salvar

__all__ = ["ler", "salvar"]
