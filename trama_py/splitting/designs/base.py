"""What every design does: check its columns, draw the sides, fold a table, and describe a side."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from ...display.report import percent
from ...errors import TramaError, error, listed, shown
from ...mark.facts import Recipe
from ...mark.mark import TEST, TRAIN, VALIDATION
from ...mark.units import Unit
from ...rows.stream import Stream
from ...table.column import Column
from ...table.frames import Columns, find_column
from ...table.kinds import CLASSES
from ..language import Language
from ..pictures.response import draw_response
from ..prepared import Draw
from ..shares import shares_of
from ..strata import Response, Strata

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Fold = tuple[np.ndarray, np.ndarray]  # The positions to fit on, and to validate on.
FoldLimit = tuple[int, str]  # The most folds that a table allows, and what sets that.
Advice = dict[str, str]  # Warnings by subject, so that many draws give each only once.

_FAR = 0.1
_ON_SIDE = {TRAIN: "no treino", VALIDATION: "na validação", TEST: "no teste"}


class Design(ABC):
    """A recipe, bound to the columns of one table. A subclass checks their names, and calls this with the rest."""

    draws_at_random: ClassVar[bool] = True
    takes: ClassVar[tuple[str, ...]] = ("validacao",)  # The arguments beyond R's that it can use.
    for_absent_class: ClassVar[str] = "Mude `proporcao` ou `seed`."

    def __init__(self, recipe: Recipe, columns: Columns) -> None:
        self.recipe = recipe
        if recipe.estratos:
            names = tuple(dict.fromkeys(find_column("estratos", name, columns) for name in recipe.estratos))
            self.recipe = replace(recipe, estratos=names)
        self.columns = {name: columns[name] for name in (*self.names, *self.recipe.estratos)}

    @cached_property
    def strata(self) -> Strata:
        """Those of `estratos`."""
        return Strata.of(self.columns[name] for name in self.recipe.estratos)

    @staticmethod
    def names_in(recipe: Recipe) -> tuple[str, ...]:
        """The columns that place a row in the design's unit."""
        return ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.names_in(self.recipe)

    def subset(self, rows: np.ndarray) -> Self:
        return type(self)(self.recipe, {name: column.take(rows) for name, column in self.columns.items()})

    def draws(self, response: Response, seed: int) -> list[Draw]:
        """The test's draw and, if there is a validation side, a second one from what that left for training."""
        first = self.draw(response, self.share(), Stream(seed))
        if not self.has_validation:
            return [first]
        try:
            rest, share = self.for_validation(first)
            second = rest.draw(Response(response.column.take(first.train)), share, Stream(seed))
        except TramaError as cause:
            where = (
                f"Depois de tirar o teste, não dá para separar a validação nas {len(first.train)} linha(s) restantes."
            )
            raise TramaError(f"{where} {cause.args[0]}", cause.classe) from None
        return [first, second.among(first.train)]

    @abstractmethod
    def draw(self, response: Response, share: float, stream: Stream) -> Draw: ...

    @property
    def has_validation(self) -> bool:
        return bool(self.recipe.validacao)

    def share(self) -> float:
        """All that is not the test, added as a person would: 0.7 + 0.1 is 0.8."""
        if not self.has_validation:
            return self.recipe.proporcao or 0
        if (both := shares_of(self.recipe)[0]) >= 1:
            raise error(
                "bad_param",
                f"`proporcao` ({self.recipe.proporcao}) e `validacao` ({self.recipe.validacao}) são partes do todo, e "
                "não sobra nada para o teste. Use, por exemplo, proporcao=0.6 e validacao=0.2.",
            )
        return both

    def for_validation(self, first: Draw) -> tuple[Self, float]:
        """The design that divides what is not the test, and training's share of that."""
        return self.subset(first.train), shares_of(self.recipe)[1]

    @staticmethod
    def stratifies(recipe: Recipe, response_kind: str) -> bool:
        return False

    def unit(self, draw: Draw, training: np.ndarray) -> Unit | None:
        """What the draw holds out beyond the test's own rows. `training` is its training side, less any validation."""
        return None

    def advice(self, response: Response, sides: dict[str, np.ndarray]) -> Advice:
        """What the user may not have meant, given each role's positions. No row changes."""
        if response.column.kind not in CLASSES:
            return {}
        codes, levels = response.classes.codes, response.levels
        counts = {role: np.bincount(codes[rows], minlength=len(levels)) for role, rows in sides.items()}
        present = np.any(list(counts.values()), axis=0)
        absent = [
            f"{_ON_SIDE[role]} falta {listed(levels.filter(present & (here == 0)).to_pylist())}"
            for role, here in counts.items()
            if not here[present].all()
        ]
        where = f"de {shown(self.recipe.resposta)} ficou nos {'três' if VALIDATION in sides else 'dois'} lados"
        return {"classes": f"Nem toda classe {where}: {'; '.join(absent)}. {self.for_absent_class}"} if absent else {}

    def far_share(self, sides: dict[str, np.ndarray], rows: int, also_from: float | None = None) -> str:
        """Words for a training side that is far from `proporcao`, and from the share `also_from`; or else none."""
        size, asked = len(sides[TRAIN]), self.recipe.proporcao or 0
        before_margin = 1 - (sum(map(len, sides.values())) - size) / rows  # A margin takes rows on purpose.
        if min(abs(before_margin - share) for share in (asked, also_from or asked)) <= _FAR:
            return ""
        return f"O treino ficou com {size} das {rows} linhas ({percent(size, rows)}), longe de proporcao={asked}"

    def notes(self, response: Response) -> list[str]:
        """What the summary must say of how the rows were drawn."""
        return []

    def folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        """`y` is the response: positions in its levels if `classes`, or else numbers."""
        most, reason = self.most_folds(y, classes)
        if count > most:
            message = f"Não dá para formar {count} folds: o máximo é {most} ({reason}). Use menos folds."
            raise error("bad_folds", message)
        return self._folds(y, classes, count, stream)

    def clusters(self) -> np.ndarray | None:
        """Each row's cluster, from 0, if rows of one cluster must stay together."""
        return None

    def keeps_unit(self, training: np.ndarray, validation: np.ndarray) -> bool:
        """Whether a fold that was made elsewhere holds out what this design does."""
        clusters = self.clusters()
        return clusters is None or not np.isin(clusters[validation], clusters[training]).any()

    @abstractmethod
    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit: ...

    @abstractmethod
    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]: ...

    @staticmethod
    @abstractmethod
    def title(recipe: Recipe, stratified: bool) -> str:
        """The words after "Divisão" in the summary."""

    def summary(self) -> dict[str, object]:
        """What the summary says of a side, given the design bound to that side."""
        return {}

    @classmethod
    def picture(cls, ax: "Axes", sides: dict[str, Self], responses: dict[str, Column], left_out: int) -> None:
        """Draw what suits the design, given the design bound to each side."""
        draw_response(ax, sides[TRAIN].recipe.resposta, responses)

    @staticmethod
    @abstractmethod
    def method(recipe: Recipe, stratified: bool, say: Language) -> str:
        """How the sides were chosen, for a paper."""

    @staticmethod
    def guarantee(recipe: Recipe, say: Language) -> str:
        """What the sides do not share, for a paper."""
        return ""

    @staticmethod
    def r_code(recipe: Recipe) -> str:
        """What gives the same rows in R, if anything does."""
        return ""


def leaving_each_out(fold_of: np.ndarray, count: int) -> list[Fold]:
    return [(np.flatnonzero(fold_of != n), np.flatnonzero(fold_of == n)) for n in range(count)]


def in_words(names: tuple[str, ...]) -> str:
    return " e ".join(names) if len(names) <= 4 else f"{len(names)} colunas"
