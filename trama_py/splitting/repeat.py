"""`repetir`: one analysis on many splits, to show how much of a figure is the draw."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from xxhash import xxh3_64_hexdigest

from ..arguments import LARGEST_INTEGER, whole
from ..display.plot import Plot
from ..display.progress import progress
from ..display.report import Block, Report
from ..errors import error, shown, warn
from ..rows.stream import Stream
from ..table.frames import AnyTable
from .pictures.spread import draw_spread
from .split import Splitter, split_arguments

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SEED = "seed"
_MOST_TIMES = 100_000


@dataclass(frozen=True, repr=False, eq=False)
class Repetition(Report, Plot):
    """`dados` has a row for each seed, and a column for each figure."""

    dados: pd.DataFrame

    _repr_png_ = None  # type: ignore[assignment]  # A notebook shows the figures.

    def blocks(self) -> list[Block]:
        grid: list[list[object]] = [["", "média", "desvio", "mínimo", "máximo"]]
        figures = self.dados.drop(columns=SEED)
        for name, values in figures.items():
            described = values.agg(["mean", "std", "min", "max"])
            grid.append([name, *(f"{value:.4g}".replace(".", ",") for value in described)])
        gaps = [f"{name} falta em {count} divisão(ões)." for name, count in figures.isna().sum().items() if count]
        return [f"Variação em {len(figures)} divisões. Relate a média e o desvio, sem escolher uma seed.", grid, *gaps]

    def _size(self) -> tuple[float, float]:
        return 6.4, 1.2 + 0.6 * self.dados.shape[1]

    def _draw(self, ax: "Axes") -> None:
        figures = self.dados.drop(columns=SEED)
        draw_spread(ax, {str(name): values.to_numpy(float) for name, values in figures.items()})
        ax.set_title(f"Variação em {len(figures)} divisões", loc="left", fontsize="medium")


def repetir(
    analise: Callable[..., object], dados: AnyTable, resposta: str, vezes: int = 30, **argumentos: object
) -> Repetition:
    """Call `analise(treino, teste)` on `vezes` splits; with a validation side, `analise(treino, validacao, teste)`.

    It returns a number, a dict of numbers, or the frame of `tr_models_evaluate`. The other arguments are those of
    `tr_ml_split`, whose `seed` draws the seeds.
    """
    if not callable(analise):
        raise error("bad_param", f"`analise` deve ser uma função de (treino, teste), mas veio {shown(analise)}.")
    times = whole("vezes", vezes, 2, _MOST_TIMES)
    splitter = Splitter.of(**split_arguments(dados=dados, resposta=resposta, **argumentos))
    if not splitter.design.draws_at_random:
        raise error(
            "bad_option",
            "A divisão temporal não sorteia nada, e toda seed daria a mesma. Para ver a variação no tempo, faça um "
            'backtesting: folds(treino, resposta, horizonte="30D").',
        )
    rows, warned, tests = [], set[str](), set[str]()
    with progress("Divisões", times) as bar:
        for seed in _seeds(splitter.design.recipe.seed or 0, times):
            split, advice = splitter.split(seed)
            for subject in sorted(advice.keys() - warned):
                warn(advice[subject])
            warned.update(advice)
            tests.add(xxh3_64_hexdigest(split.linhas_teste.tobytes()))
            rows.append({SEED: seed} | _figures(analise(*split)))
            bar.update()
    if len(tests) <= times / 2:
        warn(f"As {times} seeds deram só {len(tests)} teste(s) diferente(s), e a variação diz pouco. Use folds().")
    return Repetition(pd.DataFrame(rows))


def _seeds(seed: int, count: int) -> list[int]:
    """Drawn, not counted up: in R, seeds 0 and 1 give nearly the same stream."""
    stream, seeds = Stream(seed), dict[int, None]()
    while len(seeds) < count:
        seeds[stream.index(LARGEST_INTEGER) + 1] = None
    return list(seeds)


def _figures(result: object) -> dict[str, float]:
    if isinstance(result, pd.DataFrame) and {"metrica", "valor"} <= set(result.columns):
        levels = result.get("classe", [None] * len(result))
        names = [name if pd.isna(c) else f"{name}_{c}" for name, c in zip(result["metrica"], levels, strict=True)]
        result = dict(zip(names, result["valor"], strict=True))
    named: dict[Any, Any] = dict(result.items()) if isinstance(result, Mapping | pd.Series) else {"valor": result}
    if not named or not all(isinstance(value, Real | np.bool_) for value in named.values()):
        wanted = "um número, um dict de números ou a tabela de tr_models_evaluate"
        raise error("bad_param", f"`analise` deve devolver {wanted}, mas devolveu {shown(result)}.")
    if SEED in named:
        raise error("bad_param", f"`analise` devolveu uma medida chamada {SEED!r}, a coluna das seeds. Mude esse nome.")
    return {str(name): float(value) for name, value in named.items()}
