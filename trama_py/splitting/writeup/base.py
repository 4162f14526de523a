"""What must be said of each strategy."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ...language import to_say
from ...mark.facts import Recipe
from ...table.column import Column
from ...table.frames import Columns
from ..designs import OWN_PACKAGE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OF_ROWS = to_say("A meta do treino era {share} das linhas.")
OF_GROUPS = to_say("A meta do treino era {share} dos grupos.")
OF_BLOCKS = to_say("A meta do treino era {share} dos blocos.")


class Writeup(ABC):
    """`stratified` is whether the draw had strata."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    @abstractmethod
    def title(self, stratified: bool = False) -> str:
        """The heading of the summary and of the picture."""

    @abstractmethod
    def side_facts(self, columns: Columns) -> dict[str, object]:
        """What `resumo()` says of one side, besides its rows and classes."""

    @abstractmethod
    def picture(self, ax: "Axes", sides: dict[str, Columns], responses: dict[str, Column], left_out: int) -> None:
        """`sides` and `responses` are by role, and `left_out` counts the rows in the margin."""

    @abstractmethod
    def method(self, stratified: bool) -> str:
        """How the sides were chosen, for a paper."""

    @abstractmethod
    def aim(self) -> str:
        """What `proporcao` is a share of: one of the sentences above, or none if it played no part."""

    @abstractmethod
    def guarantee(self) -> str:
        """What the sides do not share, for a paper; empty if there is nothing but their rows."""

    @abstractmethod
    def r_code(self, kinds: Mapping[str, str]) -> str:
        """What gives the same rows in R; empty if nothing does. `kinds` are those of the columns."""

    def r_package(self) -> str:
        """The one that this code calls."""
        return "trama.ml" if self.recipe.pacote == OWN_PACKAGE else self.recipe.pacote
