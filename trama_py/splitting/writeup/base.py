"""What must be said of each strategy."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from ...language import say
from ...mark.facts import Recipe
from ...table.column import Column
from ...table.frames import Columns
from .wording import as_percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
    def guarantee(self) -> str:
        """What the sides do not share, for a paper; empty if there is nothing but their rows."""

    @abstractmethod
    def r_code(self) -> str:
        """What gives the same rows in R; empty if nothing does."""

    @property
    def _strata(self) -> tuple[str, ...]:
        return self.recipe.estratos or (self.recipe.resposta,)

    def _with_shares(self, two_sides: str, three_sides: str, **values: object) -> str:
        """Say one of two sentences, with the shares that were asked for as `training` and `validation`."""
        sentence = three_sides if self.recipe.validacao else two_sides
        training, validation = as_percent(self.recipe.proporcao or 0), as_percent(self.recipe.validacao)
        return say(sentence, training=training, validation=validation, **values)
