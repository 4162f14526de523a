"""What a split returns: the sides, their positions, and a summary."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ..display.report import Block, Report, percent
from ..errors import TramaError
from ..mark.access import typed_columns
from ..mark.carrier import TITLE, origem
from ..mark.facts import Recipe
from ..mark.mark import ROLES, TEST, TRAIN, VALIDATION
from ..table.column import Column
from ..table.frames import names_of
from ..table.kinds import CLASSES
from ..table.levels import few_whole_values
from .designs import design_of
from .prepared import NO_ROWS, left_out

_CLASSES_SHOWN = 12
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
class SplitResult(Sides):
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
        names = design_of(recipe).names_in(recipe)
        summary |= {"estrategia": recipe.estrategia, "coluna": ", ".join(names) or None}
        summary |= {"divisao": mark and mark.divisao, "linhas_de_titulo": self.treino.attrs.get(TITLE, 0)}
        for name, title in _OPTIONS.items():
            if (value := getattr(recipe, name)) != getattr(Recipe, name):
                summary[title or name] = list(value) if isinstance(value, tuple) else value
        summary |= {"linhas_fora": len(self.linhas_fora), "notas": list(self.notas)}
        return summary | {role: _facts_of(self[role], recipe) for role in self.roles}

    def blocks(self) -> list[Block]:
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
            blocks += self._class_blocks(sides)
        if skipped := summary["linhas_de_titulo"]:
            blocks.append(f"No arquivo, {skipped} linha(s) de título acima do cabeçalho foram ignoradas.")
        return [*blocks, *self.notas]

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

    def _class_blocks(self, sides: list[dict[str, Any]]) -> list[Block]:
        classes = list(dict.fromkeys(name for side in sides for name in side["classes"]))
        grid: list[list[object]] = [[self.resposta, *self.roles]]
        for name in classes[:_CLASSES_SHOWN]:
            counts = [(side["classes"].get(name, 0), side["linhas"]) for side in sides]
            grid.append([name, *(f"{count} ({percent(count, rows)})" for count, rows in counts)])
        rest = len(classes) - _CLASSES_SHOWN
        return [grid, f"E mais {rest} classe(s)."] if rest > 0 else [grid]


def _facts_of(side: pd.DataFrame, recipe: Recipe) -> dict[str, object]:
    """The sides are the user's to change, so a column may be gone or have gaps by now."""
    design, facts = design_of(recipe), dict[str, object](linhas=len(side))
    columns = typed_columns(side, {recipe.resposta, *design.names_in(recipe)} & set(names_of(side)))
    if not len(side):
        return facts
    response = columns.get(recipe.resposta)
    if response and not response.missing().any() and (response.kind in CLASSES or few_whole_values(response)):
        facts["classes"] = _class_counts(response)
    with suppress(TramaError):
        facts |= design(replace(recipe, estratos=()), columns).summary()
    return facts


def _class_counts(column: Column) -> dict[str, int]:
    """Rows by class, the largest first."""
    codes, _ = column.groups()
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return dict(zip(column.take(first[order]).text().to_pylist(), counts[order].tolist(), strict=True))
