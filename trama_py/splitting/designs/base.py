"""What a design does: draw the sides (`Drawing`), and fold a table (`Folding`). Its words are in `writeup/`.

Nothing here has a default that could be false of a new design: what it leaves unsaid is an error.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ...errors import TramaError, error
from ...language import say
from ...mark.facts import Recipe
from ...mark.units import Unit
from ...rows.set_seed import RandomStream, stream_of
from ...rows.stream import Stream
from ...table.frames import Columns, find_column
from ..prepared import Draw
from ..strata import Response, Strata

Fold = tuple[np.ndarray, np.ndarray]  # The positions to fit on, and to validate on.
FoldLimit = tuple[int, str]  # The most folds that a table allows, and what sets that, as in "os grupos".
Advice = dict[str, str]  # Warnings by subject, so that many draws give each only once.
RowsByRole = dict[str, np.ndarray]
Seed = int | RandomStream  # A number starts each draw afresh, and a stream goes on.


class Drawing(ABC):
    """A way to draw the sides of one table. A subclass checks the names of its columns, and then calls this."""

    draws_at_random: ClassVar[bool]
    draws_from_r: ClassVar[bool]  # Whether its chance comes from R's stream.
    needs: ClassVar[tuple[str, ...]]  # The arguments that it cannot do without. The first names the unit's columns.
    takes: ClassVar[tuple[str, ...]]  # The arguments beyond R's that it can use.

    def __init__(self, recipe: Recipe, columns: Columns) -> None:
        self.recipe = replace(
            recipe,
            ordem=recipe.ordem if "ordem" in self.needs else "",
            grupo=recipe.grupo if "grupo" in self.needs else (),
            estratos=tuple(dict.fromkeys(find_column("estratos", name, columns) for name in recipe.estratos)),
        )
        self.columns = {name: columns[name] for name in (*self.names, *self.recipe.estratos)}

    @classmethod
    def names_in(cls, recipe: Recipe) -> tuple[str, ...]:
        """The columns that place a row in the design's unit."""
        if not cls.needs:
            return ()
        return (recipe.ordem,) if cls.needs[0] == "ordem" else getattr(recipe, cls.needs[0])

    @abstractmethod
    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        """Two sides, with `share` for training."""

    @abstractmethod
    def unit(self, draw: Draw, training: np.ndarray) -> Unit | None:
        """What the draw holds out beyond the test's own rows. `training` is its training side, less any validation."""

    @abstractmethod
    def advice(self, response: Response, sides: RowsByRole) -> Advice:
        """What the user may not have meant. No row changes."""

    def notes(self, response: Response) -> list[str]:
        """What the summary must say of how the rows were drawn."""
        return []

    @property
    def names(self) -> tuple[str, ...]:
        return self.names_in(self.recipe)

    @cached_property
    def strata(self) -> Strata:
        """Those of `estratos`."""
        return Strata.of(self.columns[name] for name in self.recipe.estratos)

    def subset(self, rows: np.ndarray) -> Self:
        return type(self)(self.recipe, {name: column.take(rows) for name, column in self.columns.items()})

    def draws(self, response: Response, seed: Seed) -> list[Draw]:
        """The test's draw and, if there is a validation side, a second one from what that left for training."""
        first = self.draw(response, self._first_share(), stream_of(seed))
        if not self._has_validation():
            return [first]
        try:
            rest, share = self._for_validation(first)
            second = rest.draw(Response(response.column.take(first.train)), share, stream_of(seed))
        except TramaError as cause:
            where = say(
                "Depois de tirar o teste, não dá para separar a validação nas {rows} linha(s) restantes.",
                rows=len(first.train),
            )
            raise TramaError(f"{where} {cause.args[0]}", cause.classe) from None
        return [first, second.among(first.train)]

    def _has_validation(self) -> bool:
        return bool(self.recipe.validacao)

    def _first_share(self) -> float:
        return shares_of(self.recipe)[0]

    def _for_validation(self, first: Draw) -> tuple[Self, float]:
        """The design that divides what is not the test, and training's share of that."""
        return self.subset(first.train), shares_of(self.recipe)[1]


class Folding(ABC):
    """A way to fold one table. `y` is the response: positions in its levels if `classes`, or else numbers."""

    @abstractmethod
    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit: ...

    @abstractmethod
    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]: ...

    def folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        check_fold_count(count, *self.most_folds(y, classes))
        folds = self._folds(y, classes, count, stream)
        if any(Draw(*fold).has_an_empty_side() for fold in folds):
            raise error("bad_folds", say("Um dos folds ficaria sem linhas de um lado. Use mais dados."))
        return folds


class Design(Drawing, Folding):
    """A strategy: it draws sides, and folds them in a way that holds out the same unit."""

    @abstractmethod
    def clusters(self) -> np.ndarray | None:
        """Each row's cluster, from 0, if rows of one cluster must stay together."""

    def keeps_unit(self, training: np.ndarray, validation: np.ndarray) -> bool:
        """Whether a fold that was made elsewhere holds out what this design does."""
        clusters = self.clusters()
        if clusters is None and self.names:
            raise NotImplementedError("A design whose unit is no cluster must have its own `keeps_unit`.")
        return clusters is None or not np.isin(clusters[validation], clusters[training]).any()


def check_fold_count(count: int, most: int, reason: str) -> None:
    if count <= most:
        return
    fault = say(
        "Não dá para formar {count} folds: o máximo é {most} ({reason}).", count=count, most=most, reason=reason
    )
    way_out = say("Use menos folds.") if most >= 2 else say("São precisos pelo menos 2: use mais dados.")
    raise error("bad_folds", f"{fault} {way_out}")


def strata_names(recipe: Recipe) -> tuple[str, ...]:
    """The columns that a stratified draw goes by."""
    return recipe.estratos or (recipe.resposta,)


def shares_of(recipe: Recipe) -> tuple[float, float]:
    """All that is not the test, and training's part of that. They add as a person would: 0.7 + 0.1 is 0.8."""
    if not recipe.validacao:
        return recipe.proporcao or 0, 1
    training, validation = Fraction(repr(recipe.proporcao)), Fraction(repr(recipe.validacao))
    both = training + validation
    if float(both) >= 1:
        message = say(
            "`proporcao` ({share}) e `validacao` ({validation}) são partes do todo, e não sobra nada para o teste. "
            "Use, por exemplo, proporcao=0.6 e validacao=0.2.",
            share=recipe.proporcao,
            validation=recipe.validacao,
        )
        raise error("bad_param", message)
    return float(both), float(training / both)


def leaving_each_out(fold_of: np.ndarray, count: int) -> list[Fold]:
    return [(np.flatnonzero(fold_of != n), np.flatnonzero(fold_of == n)) for n in range(count)]
