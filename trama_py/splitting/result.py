"""What a split returns: the sides, their positions, and a summary."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from textwrap import fill
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from ..arguments import choice
from ..display.plot import Plot, plain
from ..display.report import Block, Report, percent
from ..errors import error
from ..mark.access import typed_columns
from ..mark.carrier import TITLE, origem
from ..mark.facts import Recipe
from ..mark.mark import ROLES, TEST, TRAIN, VALIDATION
from ..table.column import Column
from ..table.frames import Columns, check_complete, find_column
from .designs import design_names, design_of
from .language import Language
from .methods import paragraph
from .pictures.response import draw_sizes
from .prepared import NO_ROWS, left_out
from .summary import class_blocks, facts_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# What `resumo` has only where it was used. There, "validacao" is the side.
_OPTIONS = dict.fromkeys(("estratos", "corte", "margem", "bloco", "pacote", "propria"), "")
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
        sides: dict[str | int, pd.DataFrame] = {**dict(zip(self.roles, self, strict=True)), **dict(enumerate(self))}
        return sides[side]

    def blocks(self) -> list[Block]:
        return [[["", *self.roles], ["linhas", *map(len, self)]]]


@dataclass(frozen=True, repr=False, eq=False)
class SplitResult(Sides, Plot):
    """Each `linhas_*` has positions in the input, from 0. `linhas_fora` are those that a margin left on no side."""

    linhas_treino: np.ndarray
    linhas_teste: np.ndarray
    resposta: str
    proporcao: float
    seed: int | None  # None for the sides of `marcar`.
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
        stratified: bool,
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
            estratificada=stratified,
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
        return replace(mark.split.recipe if mark else Recipe(), resposta=self.resposta)

    def resumo(self) -> dict[str, Any]:
        """The summary as plain data."""
        summary: dict[str, Any] = {
            name: getattr(self, name) for name in ("resposta", "proporcao", "seed", "estratificada")
        }
        mark, recipe = origem(self.teste), self.recipe
        names = design_names(recipe)
        summary |= {"estrategia": recipe.estrategia, "coluna": ", ".join(names) or None}
        summary |= {"divisao": mark and mark.divisao, "linhas_de_titulo": self.treino.attrs.get(TITLE, 0)}
        for name, title in _OPTIONS.items():
            if (value := getattr(recipe, name)) != getattr(Recipe, name):
                summary[title or name] = list(value) if isinstance(value, tuple) else value
        summary |= {"linhas_fora": len(self.linhas_fora), "notas": list(self.notas)}
        return summary | {role: facts_of(self[role], recipe) for role in self.roles}

    def blocks(self) -> list[Block]:
        return [*self.summary_blocks(), "Para ver se esta divisão serve aos seus dados: print(auditar(divisao))"]

    def summary_blocks(self) -> list[Block]:
        summary = self.resumo()
        sides, left_out = [summary[role] for role in self.roles], len(self.linhas_fora)
        shared = set.intersection(*map(set, sides))
        grid: list[list[object]] = [["", *self.roles]]
        for name in filter(shared.__contains__, ("linhas", "grupos", "blocos")):
            total = sum(side[name] for side in sides) + left_out * (name == "linhas")
            grid.append([name, *(f"{side[name]} ({percent(side[name], total)})" for side in sides)])
        if "inicio" in shared:
            grid += [[title, *(side[name] for side in sides)] for name, title in (("inicio", "de"), ("fim", "até"))]
        blocks: list[Block] = [self._headline(summary["divisao"]), grid]
        if left_out:
            blocks.append(f"{left_out} linha(s) caem na margem e ficaram fora de todos os lados (linhas_fora).")
        if "classes" in shared:
            blocks += class_blocks(self.resposta, self.roles, sides)
        if skipped := summary["linhas_de_titulo"]:
            blocks.append(f"No arquivo, {skipped} linha(s) de título acima do cabeçalho foram ignoradas.")
        return [*blocks, *self.notas]

    def metodos(self, idioma: str = "pt") -> str:
        """A paragraph for a paper, in "pt" or "en", that ends with the R call for the same rows if there is one."""
        say = Language(choice("idioma", idioma, ("pt", "en")) == "en")
        mark, summary = origem(self.teste), self.resumo()
        if not mark or any(len(self[role]) != len(getattr(self, f"linhas_{role}")) for role in self.roles):
            message = "Os lados foram alterados depois da divisão, e o texto não os descreveria. Refaça a divisão."
            raise error("bad_mark", message)
        recipe = replace(self.recipe, proporcao=self.proporcao, seed=self.seed, estratificar=self.estratificada)
        by_rows = self.estratificada and not design_names(recipe)
        strata = recipe.estratos or (recipe.resposta,)
        return paragraph(recipe, summary, [n for n in strata if by_rows and mark.split.kinds.get(n) == "factor"], say)

    def _draw(self, ax: "Axes") -> None:
        recipe = replace(self.recipe, estratos=())
        design, columns = design_of(recipe), {role: typed_columns(self[role]) for role in self.roles}
        if self.resposta or design.names_in(recipe):
            responses = {role: self._response_in(own) for role, own in columns.items() if self.resposta}
            sides = {role: design(recipe, own) for role, own in columns.items()}
            design.picture(ax, sides, responses, len(self.linhas_fora))
        else:
            draw_sizes(ax, {role: len(self[role]) for role in self.roles})
        how = "por regra própria" if recipe.propria else design.title(self.recipe, self.estratificada)
        ax.set_title(fill(plain(f"Divisão {how}", 110), 60), loc="left", fontsize="medium")

    def _response_in(self, side: Columns) -> Column:
        response = side[find_column("resposta", self.resposta, side, trim=False)]
        check_complete(self.resposta, response)
        return response

    def _headline(self, id: str | None) -> str:
        recipe, design = self.recipe, design_of(self.recipe)
        how = design.title(recipe, self.estratificada)
        if recipe.propria:
            return f"Divisão por regra própria{f', {how}' * bool(design.names_in(recipe))} (id {id})"
        settings = {
            f"proporção {self.proporcao}": not recipe.corte,
            f"validação {recipe.validacao}": recipe.validacao and len(recipe.corte) < 2,
            f"seed {self.seed}": design.draws_at_random,
            f"como no {recipe.pacote}": recipe.pacote != Recipe.pacote,
            f"id {id}": True,
        }
        return f"Divisão {how} ({', '.join(text for text, applies in settings.items() if applies)})"
