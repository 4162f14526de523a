"""`tr_models_coefficients` and its plot."""

from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...arguments import choice, exact_choice, flag, number
from ...display.plot import BLUE, GREY, RED, decimal, decimal_commas, legend, log_x, plain
from ...display.report import Block, Report
from ...errors import error, ml_extra
from ..engines.linear import Linear
from ..model import Model
from .base import TablePlot, check_kind

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIGNS = {"acima": (BLUE, "^"), "abaixo": (RED, "v"), "cruza": (GREY, "o")}


@dataclass(frozen=True, repr=False, eq=False)
class Coefficients(Report):
    """A linear model's coefficients in `tabela`, and in `nota` any reason to doubt their errors."""

    tabela: pd.DataFrame
    nota: str | None
    titulo: str

    def blocks(self) -> list[Block]:
        rows = [[term, *(f"{value:.5g}" for value in values)] for term, *values in self.tabela.itertuples(index=False)]
        return [self.titulo, [list(self.tabela), *rows], *filter(None, [self.nota])]


@dataclass(frozen=True, repr=False, eq=False)
class CoefficientPlot(TablePlot):
    nota: str | None
    titulo: str
    exponenciar: bool
    confianca: float

    def _size(self) -> tuple[float, float]:
        longest = max(len(plain(term, 45)) for term in self.dados["termo"])
        return 5.8 + 0.08 * longest, min(2 + 0.28 * len(self.dados) + 0.4 * bool(self.nota), 100)

    def _draw(self, ax: "Axes") -> None:
        table, line = self.dados, int(self.exponenciar)
        ends = table[["li", "estimativa", "ls"]].to_numpy().T
        if self.exponenciar:
            ends = ends.clip(1e-90, 1e90)  # Separable classes give limits of 0 and infinity, which no axis holds.
        ax.axvline(line, color="black", linestyle="--", linewidth=0.8)
        handles, names = [], []
        for sign, (colour, marker) in _SIGNS.items():
            if len(rows := np.flatnonzero(table["sinal"] == sign)):
                ax.hlines(rows, ends[0, rows], ends[2, rows], colour)
                handles += ax.plot(ends[1, rows], rows, marker, color=colour)
                names.append(f"inclui {line}" if sign == "cruza" else f"{sign} de {line}")
        ax.set_yticks(range(len(table)), [plain(term, 45) for term in table["termo"]])
        ax.set_ylim(len(table) - 0.5, -0.5)
        ax.grid(axis="x", alpha=0.25)
        if self.exponenciar:
            # A bar that goes far beyond every estimate runs off the side.
            log_x(ax, np.r_[1, ends.ravel()].clip(min(1, *ends[1]) / 1e4, max(1, *ends[1]) * 1e4))
        decimal_commas(ax.xaxis)
        what = "razão de chances" if self.exponenciar else "estimativa"
        ax.set_xlabel(f"{what} e intervalo de {decimal(100 * self.confianca, 1)}%")
        ax.set_title(fill(plain(self.titulo, 200), 45))
        legend(ax, handles, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        if self.nota:
            below: dict[str, Any] = {"xycoords": ax.xaxis.label, "xytext": (0, -6), "textcoords": "offset points"}
            ax.annotate(fill(plain(self.nota, 400), 80), (0.5, 0), ha="center", va="top", fontsize=8, **below)


def tr_models_coefficients(
    modelo: Model, exponenciar: bool = False, escala: str = "unidade", confianca: float = 0.95
) -> Coefficients:
    """A linear model's estimates, errors, tests and intervals, in `.tabela`.

    `exponenciar` gives a logistic's odds ratios; `escala="desvio padrão"`, the effect of one standard deviation.
    """
    check_kind(modelo, ("linear",), "coeficientes", "Veja tr_models_importance_table(modelo).")
    by_deviation = choice("escala", escala, ("unidade", "desvio padrão")) != "unidade"
    confidence = number("confianca", confianca, lambda v: 0.5 <= v < 1, "um número de 0.5 a menos de 1 (0.95 para 95%)")
    if flag("exponenciar", exponenciar) and not modelo.niveis:
        message = "`exponenciar` dá razões de chances, que só a regressão logística tem. Use exponenciar=False."
        raise error("not_applicable", message, "models")
    fit: Linear = modelo.ajuste
    special, estimates, errors = ml_extra("scipy.special"), fit.coefficients.to_numpy(), fit.errors
    with np.errstate(all="ignore"):
        statistics = estimates / errors
        if by_deviation:
            deviations = np.r_[1, modelo.problem.x.std(axis=1, ddof=min(1, modelo.n - 1))]
            estimates, errors = estimates * deviations, errors * deviations
        margins = special.stdtrit(fit.freedom, (1 + confidence) / 2) * errors
        ends = np.array([estimates - margins, estimates, estimates + margins])
        low, estimates, high = np.exp(ends) if exponenciar else ends
    suffix = f"{round(100 * confidence, 1):g}".replace(".", "_")
    columns = {
        "termo": fit.coefficients.index,
        "estimativa": estimates,
        **({} if exponenciar else {"erro_padrao": errors}),
        "z" if modelo.niveis else "t": statistics,
        "p_valor": 2 * special.stdtr(fit.freedom, -np.abs(statistics)),
        f"li_{suffix}": low,
        f"ls_{suffix}": high,
    }
    table, note = pd.DataFrame(columns)[~np.isnan(estimates)].reset_index(drop=True), _note(modelo)
    if note:
        table.attrs["nota"] = note
    target = f"{modelo.resposta} = {modelo.niveis[1]}" if modelo.niveis else modelo.resposta
    unit = ", por desvio padrão do preditor" if by_deviation else ""
    return Coefficients(table, note, f"{'Razões de chances' if exponenciar else 'Coeficientes'} para {target}{unit}")


def tr_models_plot_coefficients(
    modelo: Model, exponenciar: bool = False, escala: str = "unidade", confianca: float = 0.95, ordenar: str = "modelo"
) -> CoefficientPlot:
    """A point and an interval for each term but the intercept. The table is `.dados`; `.plot()` draws it."""
    found = tr_models_coefficients(modelo, exponenciar, escala, confianca)
    by_size = exact_choice("ordenar", ordenar, ("modelo", "estimativa"), "models") == "estimativa"
    table, line = found.tabela.iloc[1:], int(exponenciar)
    if table.empty:
        message = "O modelo só tem o intercepto, e não há o que desenhar. Use preditores que variem."
        raise error("not_applicable", message, "models")
    low, high = table.iloc[:, -2], table.iloc[:, -1]
    table = table.assign(li=low, ls=high, sinal=np.select([low > line, high < line], ["acima", "abaixo"], "cruza"))
    if by_size:
        table = table.sort_values("estimativa", ascending=False, kind="stable")
    return CoefficientPlot(table.reset_index(drop=True), found.nota, found.titulo, bool(exponenciar), float(confianca))


def _note(model: Model) -> str | None:
    notes = []
    if model.dependence:
        notes.append(
            "Os erros, valores-p e intervalos supõem linhas independentes, mas o treino vem de uma "
            f"{model.dependence}. A incerteza real pode ser bem maior."
        )
    if not model.ajuste.converged:
        notes.append("O ajuste não convergiu, e as estimativas e os seus erros não são confiáveis.")
    if not model.ajuste.freedom:
        notes.append("Há tantos coeficientes quanto linhas, e não sobra como estimar os erros.")
    return " ".join(notes) or None
