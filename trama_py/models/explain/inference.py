"""A linear model's estimates and errors: from its complete rows, and following the design of its split."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...errors import TramaError, listed
from ...language import say, to_say
from ...splitting.designs import design_names
from ...splitting.designs.base import Design
from ...splitting.designs.in_space import InSpace
from ...splitting.designs.in_time import InTime
from ..engines.linear import Linear, fit_linear
from ..model import Model
from ..sample import Sample
from .errors_in_space import variances_in_space
from .errors_in_time import variances_in_time
from .robust import Sandwich, Variances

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
    sample, encoding = model.sample, model.fitted.encoding
    rows = encoding.complete_rows(model.dados) if encoding and model.preparar else None
    if rows is None or len(rows) == model.n:
        return _following_design(model, model.ajuste, sample, [])
    try:
        complete = sample.subset(rows)
        is_estimable = len(rows) > len(complete.problem.predictors) + 1
    except TramaError:  # They have a single class, or a single level.
        is_estimable = False
    if not is_estimable:
        note = to_say("Não há testes: só {rows} das {count} linhas são completas. Use preditores com menos ausentes.")
        return _without_tests(model.ajuste, sample, [say(note, rows=len(rows), count=model.n)])
    note = to_say("Estimado nas {rows} linhas completas, de {count}, como no R. As previsões vêm do ajuste em todas.")
    fit = fit_linear(complete.problem, quietly=True)
    return _following_design(model, fit, complete, [say(note, rows=len(rows), count=model.n)])


def _following_design(model: Model, fit: Linear, sample: Sample, notes: list[str]) -> Inference:
    if not fit.converged:
        notes.append(say("O ajuste não convergiu, e as estimativas e os seus erros não são confiáveis."))
    if not fit.freedom:
        notes.append(say("Há tantos coeficientes quanto linhas, e não sobra como estimar os erros."))
        return _without_tests(fit, sample, notes)
    design = sample.own_design
    if isinstance(design, InTime) or (isinstance(design, Design) and design.clusters() is not None):
        return _robust(model, fit, sample, design, notes)
    if names := design_names(model.recipe):
        note = to_say("Não há testes: sem {names}, não se sabe quais linhas vão juntas. Mantenha essa coluna.")
        return _without_tests(fit, sample, [*notes, say(note, names=listed(names))])
    errors = fit.errors[fit.coefficients.notna()]
    return Inference(fit.coefficients.dropna(), errors, np.full(len(errors), fit.freedom), False, notes, sample)


def _robust(model: Model, fit: Linear, sample: Sample, design: Design, notes: list[str]) -> Inference:
    x, estimates = sample.problem.x, fit.coefficients.dropna()
    with np.errstate(all="ignore"):
        variances, design_notes = _variances(Sandwich(fit, x, sample.y), model, sample, design)
    notes = [*notes, *design_notes]
    if variances is None:
        return _without_tests(fit, sample, notes)
    if terms := listed(estimates.index[np.isnan(variances.freedom)]):
        notes.append(say("Não há teste para {terms}: o efeito se confunde com um só grupo ou trecho.", terms=terms))
    errors = np.sqrt(variances.values)
    if fit.levels:
        # Such a term leaves residuals of nearly 0, so its robust error would be tiny where the true one is huge.
        last_moves = np.abs(fit.last_step) * np.r_[1, np.ptp(x, axis=1)]
        separates = last_moves[fit.coefficients.notna()] > _LARGEST_LAST_STEP
        errors[separates] = np.nan
        if terms := listed(estimates.index[separates]):
            notes.append(say("Não há teste para {terms}: ali as classes se separam por completo.", terms=terms))
    return Inference(estimates, errors, np.where(np.isnan(errors), np.nan, variances.freedom), True, notes, sample)


def _variances(sandwich: Sandwich, model: Model, sample: Sample, design: Design) -> tuple[Variances | None, list[str]]:
    """None if no term can be tested; and what to tell the reader."""
    if isinstance(design, InTime):
        subjects = model.subjects
        if subjects is not None and sample.positions is not None:
            subjects = subjects.subset(sample.positions)
        return variances_in_time(sandwich, sample.problem.x, design.instants, subjects)
    if isinstance(design, InSpace):
        return variances_in_space(sandwich, design)
    groups = np.asarray(design.clusters())
    note = to_say("Erros robustos (CR2) por {count} linhas distintas, cada uma com as suas cópias.")
    if design.names:
        note = to_say("Erros robustos (CR2) por {count} grupos de {names}.")
    return sandwich.by_units(groups), [say(note, count=groups.max() + 1, names=listed(design.names))]


def _without_tests(fit: Linear, sample: Sample, notes: list[str]) -> Inference:
    estimates = fit.coefficients.dropna()
    unknown = np.full(len(estimates), np.nan)
    return Inference(estimates, unknown, unknown, False, notes, sample)
