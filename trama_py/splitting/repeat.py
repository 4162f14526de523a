"""`repetir`: one analysis on many splits, to show how much of a figure is the draw."""

import math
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
from ..language import local_number, say, to_say
from ..rows.set_seed import stream_of
from ..table.frames import AnyTable
from .designs.base import Drawing, Seed
from .designs.by_group import ByGroup
from .designs.in_time import InTime
from .split import Splitter, split_arguments
from .writeup.pictures.spread import draw_spread

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SEED = "seed"
_MOST_TIMES = 100_000
_FEWEST_TO_JUDGE = 5  # Fewer tests may be alike by chance.
_BY_CHANCE = 0.05


@dataclass(frozen=True, repr=False, eq=False)
class Repetition(Report, Plot):
    """`dados` has a row for each seed, and a column for each figure."""

    dados: pd.DataFrame
    notas: tuple[str, ...] = ()

    _repr_png_ = None  # type: ignore[assignment]  # A notebook shows the figures.

    def blocks(self) -> list[Block]:
        figures = self.dados.drop(columns=SEED)
        heading = say(
            "Variação em {count} divisões. Relate a média e o desvio, sem escolher uma seed.", count=len(figures)
        )
        grid: list[list[object]] = [["", say("média"), say("desvio"), say("mínimo"), say("máximo")]]
        gaps = []
        for name, values in figures.items():
            described = values.agg(["mean", "std", "min", "max"])
            grid.append([name, *(local_number(value, ".4g") for value in described)])
            if missing := values.isna().sum():
                gaps.append(say("{name} falta em {count} divisão(ões).", name=name, count=missing))
        return [heading, grid, *gaps, *self.notas]

    def _size(self) -> tuple[float, float]:
        return 6.4, 1.2 + 0.6 * self.dados.shape[1]

    def _draw(self, ax: "Axes") -> None:
        figures = self.dados.drop(columns=SEED)
        draw_spread(ax, {str(name): values.to_numpy(float) for name, values in figures.items()})
        ax.set_title(say("Variação em {count} divisões", count=len(figures)), loc="left", fontsize="medium")


def repetir(
    analise: Callable[..., object], dados: AnyTable, resposta: str, vezes: int = 30, **argumentos: object
) -> Repetition:
    """Call `analise(treino, teste)` on `vezes` splits; with a validation side, `analise(treino, validacao, teste)`.

    It returns a number, a dict of numbers, or the frame of `tr_models_evaluate`. The other arguments are those of
    `tr_ml_split`, whose `seed` draws the seeds.
    """
    if not callable(analise):
        message = say("`analise` deve ser uma função de (treino, teste), mas veio {given}.", given=shown(analise))
        raise error("bad_param", message)
    times = whole("vezes", vezes, 2, _MOST_TIMES)
    splitter = Splitter.of(**split_arguments(dados=dados, resposta=resposta, **argumentos))
    _check_draws(splitter.design)
    rows, warned, tests = [], set[str](), set[str]()
    times_tested = np.zeros(len(splitter.response), np.int64)
    with progress(say("Divisões"), times) as bar:
        for seed in _seeds(splitter.seed, times):
            split, advice = splitter.split(seed)
            for subject in sorted(advice.keys() - warned):
                warn(advice[subject])
            warned.update(advice)
            tests.add(xxh3_64_hexdigest(split.linhas_teste.tobytes()))
            times_tested[split.linhas_teste] += 1
            rows.append({SEED: seed} | _figures(analise(*split)))
            bar.update()
    doubts = _doubts(splitter.design, times_tested, times, distinct=len(tests))
    for doubt in doubts:
        warn(doubt)
    return Repetition(pd.DataFrame(rows), tuple(doubts))


def _doubts(design: Drawing, times_tested: np.ndarray, times: int, distinct: int) -> list[str]:
    """The tests must vary, and reach every row, for the spread of a figure to mean much."""
    share = times_tested.mean() / times
    # The share of one test's rows that are in another too. For independent draws, it is about `share`.
    overlap = (times_tested * (times_tested - 1)).sum() / ((times - 1) * times_tested.sum())
    are_alike = times >= _FEWEST_TO_JUDGE and overlap > (1 + share) / 2
    doubts = []
    if are_alike or distinct <= times / 2:
        message = to_say(
            "Os testes quase não variam: as {times} seeds deram só {count} teste(s) diferente(s), e dois testes têm em "
            "média {overlap:.0%} das linhas em comum. Use folds()."
        )
        doubts.append(say(message, times=times, count=distinct, overlap=overlap))
    never_tested = times_tested == 0
    asked_share = 1 - (design.recipe.proporcao or 0) - design.recipe.validacao
    if _is_beyond_chance(design, never_tested, chance=(1 - min(share, asked_share)) ** times):
        message = to_say("{count} das {rows} linhas não estiveram em nenhum dos {times} testes. Use folds().")
        doubts.append(say(message, count=never_tested.sum(), rows=len(never_tested), times=times))
    return doubts


def _is_beyond_chance(design: Drawing, never_tested: np.ndarray, chance: float) -> bool:
    """Whether more groups, or rows, were never tested than fair draws leave, each with that `chance`."""
    units = design.clusters() if isinstance(design, ByGroup) else np.arange(len(never_tested))
    found, expected = len(pd.unique(units[never_tested])), (units.max() + 1) * chance
    if found <= 2 * expected:
        return False
    chernoffs_bound = (expected / found * math.exp(1 - expected / found)) ** found
    return chernoffs_bound < _BY_CHANCE


def _check_draws(design: Drawing) -> None:
    if design.draws_at_random:
        return
    sentences = [say("Esta divisão não sorteia nada, e toda seed daria a mesma.")]
    if isinstance(design, InTime):
        way_out = to_say('Para variar no tempo, use folds(dados, resposta, estrategia="temporal", ordem={order}).')
        sentences.append(say(way_out, order=shown(design.recipe.ordem)))
    raise error("bad_option", " ".join(sentences))


def _seeds(seed: Seed, count: int) -> list[int]:
    """Drawn, not counted up: in R, seeds 0 and 1 give nearly the same stream."""
    stream, seeds = stream_of(seed), dict[int, None]()
    while len(seeds) < count:
        seeds[stream.index(LARGEST_INTEGER) + 1] = None
    return list(seeds)


def _figures(result: object) -> dict[str, float]:
    named = _by_name(result)
    if not named or not all(isinstance(value, Real | np.bool_) for value in named.values()):
        message = say(
            "`analise` deve devolver um número, um dict de números ou a tabela de tr_models_evaluate, mas devolveu "
            "{given}.",
            given=shown(result),
        )
        raise error("bad_param", message)
    if SEED in named:
        message = say("`analise` devolveu uma medida chamada 'seed', a coluna das seeds. Mude esse nome.")
        raise error("bad_param", message)
    return {str(name): float(value) for name, value in named.items()}


def _by_name(result: object) -> dict[Any, Any]:
    if isinstance(result, Mapping | pd.Series):
        return dict(result.items())
    if not isinstance(result, pd.DataFrame) or not {"metrica", "valor"} <= set(result.columns):
        return {"valor": result}
    levels = result.get("classe", [None] * len(result))
    rows = zip(result["metrica"], levels, result["valor"], strict=True)
    return {metric if pd.isna(level) else f"{metric}_{level}": value for metric, level, value in rows}
