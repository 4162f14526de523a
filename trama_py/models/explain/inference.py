"""A linear model's estimates and errors: from its complete rows, and following the design of its split."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...errors import TramaError, listed
from ...language import say
from ...splitting.designs import design_names
from ...splitting.designs.base import Design
from ...splitting.designs.in_time import InTime
from ..engines.linear import Linear, fit_linear
from ..model import Model
from ..sample import Sample
from .dependence import clustered
from .robust import Sandwich

# Where a term separates the classes, each iteration moves some row's log odds by about 1, and elsewhere by nearly 0.
_LARGEST_LAST_STEP = 0.3


@dataclass(frozen=True, eq=False)
class Inference:
    """It has the terms that the fit kept, the intercept first. A term that cannot be tested has a NaN error."""

    estimates: pd.Series
    errors: np.ndarray
    freedom: np.ndarray  # Of Student's t; infinite for the normal.
    is_clustered: bool
    notes: list[str]
    sample: Sample  # The rows that it comes from.

    @property
    def statistics(self) -> pd.Series:
        return self.estimates / self.errors

    @property
    def note(self) -> str | None:
        return " ".join(self.notes) or None


def inference_of(model: Model) -> Inference:
    """Filled gaps would pass for observed, and a confounder with gaps would be only partly adjusted for."""
    sample, fit = model.sample, model.ajuste
    encoding = model.fitted.encoding
    rows = encoding.complete_rows(model.dados) if encoding and model.preparar else np.arange(model.n)
    if len(rows) == model.n:
        return _following_design(model, fit, sample, [])
    counts = {"complete": len(rows), "count": model.n}
    try:
        complete = sample.subset(rows)
        is_estimable = len(rows) > len(complete.problem.predictors) + 1
    except TramaError:  # They have a single class, or a single level.
        is_estimable = False
    if not is_estimable:
        note = say(
            "Não há testes: só {complete} das {count} linhas são completas. Estas estimativas vêm dos ausentes "
            "preenchidos. Tire de `preditores` as colunas com muitos ausentes.",
            **counts,
        )
        return _without_tests(fit, sample, [note])
    note = say(
        "Estimado nas {complete} linhas completas, de {count}, como no R. As previsões vêm do ajuste em todas.",
        **counts,
    )
    return _following_design(model, fit_linear(complete.problem, quietly=True), complete, [note])


def _following_design(model: Model, fit: Linear, sample: Sample, notes: list[str]) -> Inference:
    if not fit.converged:
        notes.append(say("O ajuste não convergiu, e as estimativas e os seus erros não são confiáveis."))
    if not fit.freedom:
        notes.append(say("Há tantos coeficientes quanto linhas, e não sobra como estimar os erros."))
        return _without_tests(fit, sample, notes)
    design = sample.own_design
    if isinstance(design, InTime) or (isinstance(design, Design) and design.clusters() is not None):
        return _robust(fit, sample, design, model.subjects, notes)
    if names := design_names(model.recipe):
        note = say(
            "Não há testes: a divisão foi por {names}, e sem isso na tabela do ajuste não se sabe quais linhas vão "
            "juntas. Mantenha essa coluna, e escolha as outras em `preditores`.",
            names=listed(names),
        )
        return _without_tests(fit, sample, [*notes, note])
    estimates = fit.coefficients.dropna()
    errors = fit.errors[fit.coefficients.notna()]
    return Inference(estimates, errors, np.full(len(errors), fit.freedom), False, notes, sample)


def _robust(
    fit: Linear, sample: Sample, design: Design, subjects: dict[str, np.ndarray], notes: list[str]
) -> Inference:
    if sample.positions is not None:
        subjects = {name: of_row[sample.positions] for name, of_row in subjects.items()}
    x, estimates = sample.problem.x, fit.coefficients.dropna()
    with np.errstate(all="ignore"):
        variances, design_notes = clustered(Sandwich(fit, x, sample.y), design, subjects)
    if variances is None:
        return _without_tests(fit, sample, [*notes, *design_notes])
    notes = [*notes, *design_notes, say("O método é o CR2, com os graus de liberdade de Bell e McCaffrey.")]
    if (alone := np.isnan(variances.freedom)).any():
        note = say(
            "Não há teste para {terms}: o efeito depende de um só grupo, bloco ou trecho, e se confunde com ele.",
            terms=listed(estimates.index[alone]),
        )
        notes.append(note)
    errors = np.sqrt(variances.values)
    if fit.levels and (separating := _separating(fit, x)).any():
        # Their residuals are nearly 0, so a robust error would be tiny where the true one is huge.
        errors[separating] = np.nan
        note = say(
            "Não há teste para {terms}: ali as classes se separam por completo, e a estimativa não tem limite.",
            terms=listed(estimates.index[separating]),
        )
        notes.append(note)
    return Inference(estimates, errors, np.where(np.isnan(errors), np.nan, variances.freedom), True, notes, sample)


def _separating(fit: Linear, x: np.ndarray) -> np.ndarray:
    """Which of a logistic's kept terms were still growing when it stopped."""
    ranges = np.r_[1, np.ptp(x, axis=1)]
    is_growing = np.abs(fit.last_step) * ranges > _LARGEST_LAST_STEP
    return is_growing[fit.coefficients.notna()]


def _without_tests(fit: Linear, sample: Sample, notes: list[str]) -> Inference:
    estimates = fit.coefficients.dropna()
    unknown = np.full(len(estimates), np.nan)
    return Inference(estimates, unknown, unknown, False, notes, sample)
