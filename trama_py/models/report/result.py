"""The report as the user meets it: its tables, its printed form and its figure."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from ...arguments import choice
from ...display.plot import GREY, Plot, legend, localise_ticks, plain, series
from ...display.report import Block, Report
from ...errors import error
from ...language import LANGUAGES, local_number, say, speaking
from .answers import REFERENCE
from .study import Study

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The metrics that judge a model as a whole, each with the sign of a change for the better.
_BETTER = {"mae": -1, "rmse": -1, "roc_auc": 1, "brier": -1, "log_loss": -1, "accuracy": 1}
_SMALLEST_P_SHOWN = 0.001


@dataclass(frozen=True, repr=False, eq=False)
class StudyReport(Report, Plot):
    metricas: pd.DataFrame
    diferencas: pd.DataFrame
    calibracao: pd.DataFrame
    notas: tuple[str, ...]
    _study: Study

    _repr_png_ = None  # type: ignore[assignment]  # A notebook shows the tables.

    def metodos(self, idioma: str | None = None) -> str:
        """The methods for a paper, in "pt" or "en"; by default, in the language of the messages."""
        with speaking(None if idioma is None else choice("idioma", idioma, LANGUAGES)):
            return self._study.methods()

    def blocks(self) -> list[Block]:
        overall = self.metricas[self.metricas["subgrupo"].isna()]
        blocks: list[Block] = [self._headline(), _metrics_grid(overall, "")]
        differences = self.diferencas[self.diferencas["metrica"].isin(list(_BETTER))]
        against_reference = differences[differences["contra"] == REFERENCE]
        blocks += [_verdict(str(name), own) for name, own in against_reference.groupby("modelo", sort=False)]
        blocks += [_differences_grid(own) for _, own in differences.groupby(["modelo", "contra"], sort=False)]
        for subgroup, own in self.metricas.groupby("subgrupo", sort=False):
            blocks.append(_metrics_grid(own, f"{self._study.subgroups_by} = {subgroup} (n = {own['n'].iloc[0]})"))
        return [*blocks, *self.notas]

    def _headline(self) -> str:
        study = self._study
        sentences = [study.about_rows(), study.about_positive(), study.about_reference()]
        if study.has_intervals:
            percent = 100 * study.confidence
            sentences.append(
                say("Entre parênteses, IC de {percent:g}% por {units}.", percent=percent, units=study.units.title)
            )
        return " ".join(sentence for sentence in sentences if sentence)

    def _size(self) -> tuple[float, float]:
        return 5.2, 5

    def _draw(self, ax: "Axes") -> None:
        if self.calibracao.empty:
            message = say("Nenhum destes modelos dá probabilidades, e a calibração precisa delas.")
            raise error("not_applicable", message, "models")
        has_many_classes = self.calibracao["classe"].nunique() > 1
        lines, labels = [], []
        curves = self.calibracao.groupby(["modelo", "classe"], sort=False, dropna=False)
        for number, (_, bands) in enumerate(curves):
            style = series(number)
            ax.vlines(bands["previsto"], bands["li"], bands["ls"], color=style["color"], linewidth=1, alpha=0.5)
            lines += ax.plot(bands["previsto"], bands["observado"], markersize=5, linewidth=1.2, **style)
            name, level = bands["modelo"].iloc[0], bands["classe"].iloc[0]
            labels.append(f"{name}: {level}" if has_many_classes else name)
        ends = [*ax.get_xlim(), *ax.get_ylim()]
        span = min(ends), max(ends)
        lines += ax.plot(span, span, color=GREY, linestyle=":", zorder=1)
        ax.set(xlim=span, ylim=span, aspect="equal", **self._axis_labels())
        ax.grid(alpha=0.25)
        localise_ticks(ax.xaxis, ax.yaxis)
        legend(ax, lines, [*labels, say("calibração perfeita")], loc="best", frameon=False)

    def _axis_labels(self) -> dict[str, str]:
        study = self._study
        response = plain(study.response, 30)
        if study.levels is None:
            xlabel = say("{response}: média prevista", response=response)
            ylabel = say("média observada")
        else:
            event = response if study.positive is None else f"{response} = {plain(study.levels[study.positive], 20)}"
            xlabel = say("{event}: probabilidade prevista", event=event)
            ylabel = say("proporção observada")
        if self.calibracao["li"].notna().any():
            ylabel = say("{label} (IC de {percent:g}%)", label=ylabel, percent=100 * study.confidence)
        return {"xlabel": xlabel, "ylabel": ylabel}


def _verdict(name: str, differences: pd.DataFrame) -> str:
    """A model beats the reference in a metric if the whole interval of the difference is on the better side."""
    signs = differences["metrica"].map(_BETTER)
    is_better = (differences["li"] * signs > 0) & (differences["ls"] * signs > 0)
    is_in_doubt = differences["li"].isna() & (differences["valor"] * signs > 0)
    beaten, in_doubt = differences["metrica"][is_better], differences["metrica"][is_in_doubt]
    not_beaten = differences["metrica"][~is_better & ~is_in_doubt]
    if len(not_beaten) == len(differences):
        return say("{name} não supera a referência: este teste não mostra ganho sobre não usar modelo.", name=name)
    sentences = []
    if len(beaten):
        sentences.append(say("{name} supera a referência em {metrics}.", name=name, metrics=", ".join(beaten)))
    if len(in_doubt):
        sentences.append(
            say(
                "{name} fica à frente da referência em {metrics}, mas sem um IC que descarte o acaso.",
                name=name,
                metrics=", ".join(in_doubt),
            )
        )
    if len(not_beaten):
        sentences.append(say("Em {metrics}, não mostra ganho sobre ela.", metrics=", ".join(not_beaten)))
    return " ".join(sentences)


def _metrics_grid(metrics: pd.DataFrame, corner: str) -> Block:
    cells = {(row.metrica, row.modelo): _with_limits(row) for row in metrics.itertuples()}
    names = list(metrics["modelo"].unique())
    rows = [[metric, *(cells.get((metric, name), "-") for name in names)] for metric in metrics["metrica"].unique()]
    return [[corner, *names], *rows]


def _differences_grid(differences: pd.DataFrame) -> Block:
    title = say("{name} menos {rival}", name=differences["modelo"].iloc[0], rival=differences["contra"].iloc[0])
    rows = [[row.metrica, _with_limits(row), _p_text(row.p_valor)] for row in differences.itertuples()]
    return [[title, say("diferença"), "p"], *rows]


def _with_limits(row: Any) -> str:
    if math.isnan(row.valor):
        return "-"
    if math.isnan(row.li):
        return local_number(row.valor, _format_for(row.valor))
    spec = _format_for(max(abs(row.li), abs(row.ls)))
    value, low, high = (local_number(number, spec) for number in (row.valor, row.li, row.ls))
    return say("{value} ({low} a {high})", value=value, low=low, high=high)


def _format_for(size: float) -> str:
    """Three decimal places for a share; for a larger or a smaller number, about as many digits."""
    magnitude = math.floor(math.log10(abs(size))) if 0 < abs(size) < math.inf else 0
    places = 1 - magnitude if magnitude < -2 else min(3, max(0, 3 - magnitude))
    return f",.{min(places, 12)}f"


def _p_text(p: Any) -> str:
    if math.isnan(p):
        return "-"
    return f"< {local_number(_SMALLEST_P_SHOWN, 'g')}" if p < _SMALLEST_P_SHOWN else local_number(p, ".3f")
