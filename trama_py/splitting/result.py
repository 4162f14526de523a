"""What a split returns: the sides, their positions, and a summary."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from textwrap import fill
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from ..arguments import choice
from ..display.plot import Plot, plain
from ..display.report import Block, Report
from ..errors import error
from ..language import LANGUAGES, say, speaking
from ..mark.access import typed_columns
from ..mark.carrier import TITLE, origem
from ..mark.facts import Recipe
from ..mark.following import unit_columns
from ..mark.mark import ROLES, TEST, TRAIN, VALIDATION
from ..table.column import Column
from ..table.frames import Columns, find_column
from .designs import design_names, design_of
from .prepared import NO_ROWS, left_out
from .writeup import writeup_of
from .writeup.methods import paragraph
from .writeup.pictures.response import draw_sizes
from .writeup.summary import facts_of, summary_blocks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The recipe's fields that `resumo` has only where they were used, with their names there: "validacao" is the side.
_OPTIONS = {name: name for name in ("estratos", "corte", "margem", "bloco", "pacote", "propria", "gerador")}
_OPTIONS["validacao"] = "proporcao_validacao"


@dataclass(frozen=True, repr=False, eq=False)
class Sides(Report):
    """R's list of the sides. Unpacks as `treino, teste`, or as `treino, validacao, teste`."""

    treino: pd.DataFrame
    teste: pd.DataFrame
    validacao: pd.DataFrame | None = field(default=None, kw_only=True)

    @property
    def roles(self) -> tuple[str, ...]:
        return (TRAIN, TEST) if self.validacao is None else ROLES

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return (getattr(self, role) for role in self.roles)

    def __getitem__(self, side: str | int) -> pd.DataFrame:
        roles: dict[str | int, str] = {role: role for role in self.roles}
        roles.update(enumerate(self.roles))
        return getattr(self, roles[side])

    def blocks(self) -> list[Block]:
        return [[["", *self.roles], [say("linhas"), *map(len, self)]]]


@dataclass(frozen=True, repr=False, eq=False)
class SplitResult(Sides, Plot):
    """Each `linhas_*` has positions in the input, from 0. `linhas_fora` are those that a margin left on no side."""

    linhas_treino: np.ndarray
    linhas_teste: np.ndarray
    resposta: str
    proporcao: float
    seed: int | None  # None for the sides of `marcar`, and for a result of `set_seed`.
    estratificada: bool
    linhas_validacao: np.ndarray = field(default_factory=NO_ROWS.copy)
    linhas_fora: np.ndarray = field(default_factory=NO_ROWS.copy)
    notas: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        sides: dict[str, pd.DataFrame],
        rows: dict[str, np.ndarray],
        size: int,
        recipe: Recipe,
        notes: list[str],
    ) -> Self:
        """`sides` and their `rows` are by role, and `size` is the input's."""
        return cls(
            **sides,
            linhas_treino=rows[TRAIN],
            linhas_teste=rows[TEST],
            resposta=recipe.resposta,
            proporcao=recipe.proporcao or 0,
            seed=recipe.seed,
            estratificada=bool(recipe.estratificada),
            linhas_validacao=rows.get(VALIDATION, NO_ROWS),
            linhas_fora=left_out(size, *rows.values()),
            notas=tuple(notes),
        )

    _repr_png_ = None  # type: ignore[assignment]  # A notebook shows the summary.

    def __setstate__(self, state: dict[str, object]) -> None:
        """A stored result may be older than the last fields."""
        vars(self).update({"linhas_validacao": NO_ROWS, "linhas_fora": NO_ROWS} | state)

    @property
    def recipe(self) -> Recipe:
        mark = origem(self.teste)
        recipe = mark.split.recipe if mark else Recipe()
        if recipe.proporcao is None:  # The oldest marks name only the strategy and its column.
            recipe = replace(recipe, proporcao=self.proporcao, seed=self.seed, estratificar=self.estratificada)
        return replace(recipe, resposta=self.resposta, estratificada=self.estratificada)

    def resumo(self) -> dict[str, Any]:
        """The summary as plain data."""
        mark, recipe = origem(self.teste), self.recipe
        summary: dict[str, Any] = {
            "resposta": self.resposta,
            "proporcao": None if recipe.corte else self.proporcao,
            "seed": self.seed if design_of(recipe).draws_at_random else None,
            "estratificada": self.estratificada,
            "estrategia": recipe.estrategia,
            "coluna": ", ".join(design_names(recipe)) or None,
            "divisao": mark.divisao if mark else None,
            "linhas_de_titulo": self.treino.attrs.get(TITLE, 0),
        }
        for option, name in _OPTIONS.items():
            value = getattr(recipe, option)
            if value != getattr(Recipe, option):
                summary[name] = list(value) if isinstance(value, tuple) else value
        summary |= {"linhas_fora": len(self.linhas_fora), "notas": list(self.notas)}
        return summary | {role: facts_of(self[role], recipe) for role in self.roles}

    def blocks(self) -> list[Block]:
        return [*self.summary_blocks(), say("Para ver se esta divisão serve aos seus dados: print(auditar(divisao))")]

    def summary_blocks(self) -> list[Block]:
        return summary_blocks(self.recipe, self.resumo())

    def metodos(self, idioma: str | None = None) -> str:
        """A paragraph for a paper, that ends with the R call for the same rows if there is one.

        `idioma` is "pt" or "en"; by default, the language of the messages.
        """
        language = None if idioma is None else choice("idioma", idioma, LANGUAGES)
        mark = origem(self.teste)
        if not mark or any(len(self[role]) != len(getattr(self, f"linhas_{role}")) for role in self.roles):
            message = say("Os lados foram alterados depois da divisão, e o texto não os descreveria. Refaça a divisão.")
            raise error("bad_mark", message)
        with speaking(language):
            return paragraph(self.recipe, self.resumo(), self.teste, mark)

    def _draw(self, ax: "Axes") -> None:
        recipe = self.recipe
        sides = {role: typed_columns(self[role]) | (unit_columns(self[role]) or {}) for role in self.roles}
        if self.resposta or design_names(recipe):
            responses = {role: self._response_in(columns) for role, columns in sides.items() if self.resposta}
            writeup_of(replace(recipe, estratos=())).picture(ax, sides, responses, len(self.linhas_fora))
        else:
            draw_sizes(ax, {role: len(self[role]) for role in self.roles})
        title = say("Divisão por regra própria") if recipe.propria else writeup_of(recipe).title(self.estratificada)
        ax.set_title(fill(plain(title, 110), 60), loc="left", fontsize="medium")

    def _response_in(self, side: Columns) -> Column:
        return side[find_column("resposta", self.resposta, side, trim=False)]
