"""`tr_models_coefficients` and its plot."""

from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...arguments import checked_number, choice, exact_choice, flag
from ...display.plot import BLUE, GREY, RED, decimal, legend, localise_ticks, log_x, plain
from ...display.report import Block, Report
from ...errors import error, ml_extra
from ...language import say, to_say
from ..appearance import refusing_appearance
from ..model import Model
from .base import TablePlot, check_kind, target_name
from .inference import Inference, inference_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# For each value of `sinal`: its colour, its marker and its words in the legend.
_SIGNS = {
    "acima": (BLUE, "^", to_say("acima de {line}")),
    "abaixo": (RED, "v", to_say("abaixo de {line}")),
    "cruza": (GREY, "o", to_say("inclui {line}")),
    "sem teste": (GREY, "x", to_say("sem intervalo")),
}
_NOTE_WIDTH = 80


@dataclass(frozen=True, repr=False, eq=False)
class Coefficients(Report):
    """A linear model's coefficients in `tabela`. `nota` says how the errors were found, if not as R finds them."""

    tabela: pd.DataFrame
    nota: str | None
    titulo: str
    n: int  # The rows that it comes from.
    gl: pd.Series | None  # Each term's degrees of freedom, if the errors are cluster-robust.

    def blocks(self) -> list[Block]:
        table = self.tabela if self.gl is None else self.tabela.assign(gl=self.gl.to_numpy().round(1))
        rows = [[term, *map(_cell, values)] for term, *values in table.itertuples(index=False)]
        blocks: list[Block] = [self.titulo, [list(table), *rows]]
        return [*blocks, self.nota] if self.nota else blocks


@dataclass(frozen=True, repr=False, eq=False)
class CoefficientPlot(TablePlot):
    nota: str | None
    titulo: str
    exponenciar: bool
    confianca: float

    @property
    def _footnote(self) -> str:
        return fill(plain(self.nota or "", 800), _NOTE_WIDTH)

    def _size(self) -> tuple[float, float]:
        longest = max(len(plain(term, 45)) for term in self.dados["termo"])
        height = 2 + 0.28 * len(self.dados) + 0.15 * len(self._footnote.splitlines())
        return 5.8 + 0.08 * longest, min(height, 100)

    def _draw(self, ax: "Axes") -> None:
        ends = self.dados[["li", "estimativa", "ls"]].to_numpy().T
        if self.exponenciar:
            ends = ends.clip(1e-90, 1e90)  # Separable classes give limits of 0 and infinity, which no axis holds.
        self._draw_bars(ax, *ends)
        if self.exponenciar:
            # A bar that goes far beyond every estimate runs off the side.
            lowest, highest = min(1, *ends[1]) / 1e4, max(1, *ends[1]) * 1e4
            log_x(ax, np.r_[1, ends[~np.isnan(ends)]].clip(lowest, highest))
        self._write_labels(ax)

    def _draw_bars(self, ax: "Axes", low: np.ndarray, estimates: np.ndarray, high: np.ndarray) -> None:
        line = _no_effect(self.exponenciar)
        ax.axvline(line, color="black", linestyle="--", linewidth=0.8)
        handles, names = [], []
        for sign, (colour, marker, words) in _SIGNS.items():
            if len(rows := np.flatnonzero(self.dados["sinal"] == sign)):
                ax.hlines(rows, low[rows], high[rows], colour)
                handles += ax.plot(estimates[rows], rows, marker, color=colour)
                names.append(say(words, line=line))
        legend(ax, handles, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)

    def _write_labels(self, ax: "Axes") -> None:
        terms = self.dados["termo"]
        ax.set_yticks(range(len(terms)), [plain(term, 45) for term in terms])
        ax.set_ylim(len(terms) - 0.5, -0.5)
        ax.grid(axis="x", alpha=0.25)
        localise_ticks(ax.xaxis)
        percent = decimal(100 * self.confianca, 1)
        if self.exponenciar:
            ax.set_xlabel(say("razão de chances e intervalo de {percent}%", percent=percent))
        else:
            ax.set_xlabel(say("estimativa e intervalo de {percent}%", percent=percent))
        ax.set_title(fill(plain(self.titulo, 200), 45))
        if self.nota:
            below: dict[str, Any] = {"xycoords": ax.xaxis.label, "xytext": (0, -6), "textcoords": "offset points"}
            ax.annotate(self._footnote, (0.5, 0), ha="center", va="top", fontsize=8, **below)


@refusing_appearance
def tr_models_coefficients(
    modelo: Model, exponenciar: bool = False, escala: str = "unidade", confianca: float = 0.95, intervalo: None = None
) -> Coefficients:
    """A linear model's estimates, errors, tests and intervals, in `.tabela`.

    They come from the complete rows. After a split by group, in space or in time, the errors are cluster-robust.
    `exponenciar` gives a logistic's odds ratios; `escala="desvio padrão"`, the effect of one standard deviation.
    R's `intervalo` is refused: the limits are always the estimate plus or minus a quantile times the error.
    """
    check_kind(modelo, ("linear",))
    by_deviation = choice("escala", escala, ("unidade", "desvio padrão")) != "unidade"
    refusal = to_say("`{name}` deve ser um número de 0.5 a menos de 1 (0.95 para 95%), mas veio {value}.")
    confidence = checked_number("confianca", confianca, lambda value: 0.5 <= value < 1, refusal)
    if flag("exponenciar", exponenciar) and not modelo.niveis:
        message = say("`exponenciar` dá razões de chances, que só a regressão logística tem. Use exponenciar=False.")
        raise error("not_applicable", message, "models")
    if intervalo is not None:
        message = say(
            "`intervalo` não tem escolha aqui: os limites são sempre a estimativa mais ou menos um quantil vezes o "
            "erro-padrão, como no confint.default do R. Tire `intervalo`; o nível vai em `confianca`."
        )
        raise error("not_applicable", message, "models")
    found = inference_of(modelo)
    table = _table(found, confidence, by_deviation)
    if exponenciar:
        table = _as_odds_ratios(table)
    if found.note:
        table.attrs["nota"] = found.note
    freedom = pd.Series(found.freedom, found.estimates.index) if found.is_clustered else None
    return Coefficients(table, found.note, _title(modelo, exponenciar, by_deviation), len(found.sample.y), freedom)


@refusing_appearance
def tr_models_plot_coefficients(
    modelo: Model, exponenciar: bool = False, escala: str = "unidade", confianca: float = 0.95, ordenar: str = "modelo"
) -> CoefficientPlot:
    """A point and an interval for each term but the intercept. The table is `.dados`; `.plot()` draws it."""
    found = tr_models_coefficients(modelo, exponenciar, escala, confianca)
    by_size = exact_choice("ordenar", ordenar, ("modelo", "estimativa"), "models") == "estimativa"
    table, line = found.tabela.iloc[1:], _no_effect(exponenciar)
    if table.empty:
        message = say("O modelo só tem o intercepto, e não há o que desenhar. Use preditores que variem.")
        raise error("not_applicable", message, "models")
    low, high = table.iloc[:, -2], table.iloc[:, -1]
    signs = np.select([low > line, high < line, low.isna()], ["acima", "abaixo", "sem teste"], "cruza")
    table = table.assign(li=low, ls=high, sinal=signs)
    if by_size:
        table = table.sort_values("estimativa", ascending=False, kind="stable")
    return CoefficientPlot(table.reset_index(drop=True), found.nota, found.titulo, bool(exponenciar), float(confianca))


def _table(found: Inference, confidence: float, by_deviation: bool) -> pd.DataFrame:
    """The limits are its last two columns."""
    special = ml_extra("scipy.special")
    scales = _deviations(found) if by_deviation else 1
    estimates, errors = found.estimates.to_numpy() * scales, found.errors * scales
    statistics = found.statistics.to_numpy()
    margins = special.stdtrit(found.freedom, (1 + confidence) / 2) * errors
    suffix = f"{round(100 * confidence, 1):g}".replace(".", "_")
    columns = {
        "termo": found.estimates.index,
        "estimativa": estimates,
        "erro_padrao": errors,
        "z" if found.sample.levels else "t": statistics,
        "p_valor": 2 * special.stdtr(found.freedom, -np.abs(statistics)),
        f"li_{suffix}": estimates - margins,
        f"ls_{suffix}": estimates + margins,
    }
    return pd.DataFrame(columns)


def _deviations(found: Inference) -> np.ndarray:
    """Each term's standard deviation, and 1 for the intercept."""
    problem = found.sample.problem
    deviations = pd.Series(problem.x.std(axis=1, ddof=min(1, len(problem.y) - 1)), problem.predictors)
    return np.r_[1, deviations[found.estimates.index[1:]]]


def _as_odds_ratios(table: pd.DataFrame) -> pd.DataFrame:
    with np.errstate(over="ignore"):
        ratios = {name: np.exp(table[name]) for name in ("estimativa", *table.columns[-2:])}
    return table.assign(**ratios).drop(columns="erro_padrao")


def _title(model: Model, odds_ratios: bool, by_deviation: bool) -> str:
    target = target_name(model)
    if odds_ratios and by_deviation:
        return say("Razões de chances para {target}, por desvio padrão do preditor", target=target)
    if odds_ratios:
        return say("Razões de chances para {target}", target=target)
    if by_deviation:
        return say("Coeficientes para {target}, por desvio padrão do preditor", target=target)
    return say("Coeficientes para {target}", target=target)


def _cell(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.5g}"


def _no_effect(odds_ratios: bool) -> int:
    return 1 if odds_ratios else 0
