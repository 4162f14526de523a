"""The report's three tables."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...table.frames import TEXT_DTYPE
from ..scoring.units import Units
from .answers import REFERENCE, Answers
from .calibration import calibration_bands
from .differences import difference, is_compared
from .figures import Figures, within_reach_of_a_constant
from .study import Study


class Part(NamedTuple):
    """The whole test, or one subgroup of it, as scored."""

    subgroup: str | None
    rows: int
    units: Units
    by_model: dict[str, Figures]


def metrics_table(parts: list[Part]) -> pd.DataFrame:
    records = []
    for subgroup, count, _, by_model in parts:
        for name, figures in by_model.items():
            shown_figures = within_reach_of_a_constant(figures) if name == REFERENCE else figures
            for metric, estimate in shown_figures.items():
                records.append((name, subgroup, metric, estimate.value, estimate.low, estimate.high, count))
    table = pd.DataFrame(records, columns=["modelo", "subgrupo", "metrica", "valor", "li", "ls", "n"])
    return table.assign(subgrupo=pd.array([record[1] for record in records], TEXT_DTYPE))


def differences_table(by_model: dict[str, Figures], confidence: float) -> pd.DataFrame:
    names = [name for name in by_model if name != REFERENCE]
    pairs = [(name, REFERENCE) for name in names] if REFERENCE in by_model else []
    pairs += [(later, names[0]) for later in names[1:]]
    records = []
    for name, rival in pairs:
        for metric, own in by_model[name].items():
            other = by_model[rival].get(metric)
            if other is None or np.isnan(own.value - other.value):
                continue
            if is_compared(metric, against_reference=rival == REFERENCE):
                records.append((name, rival, metric, *difference(metric, own, other, confidence)))
    return pd.DataFrame(records, columns=["modelo", "contra", "metrica", "valor", "li", "ls", "p_valor"])


def calibration_table(real: np.ndarray, answers: dict[str, Answers], study: Study) -> pd.DataFrame:
    tables = []
    for name, own in answers.items():
        if study.levels is None:
            bands = calibration_bands(real, own.predicted, study.units, study.confidence)
            tables.append(bands.assign(modelo=name, classe=None))
        elif own.shares is not None:
            shown_levels = range(len(study.levels)) if study.positive is None else [study.positive]
            for level in shown_levels:
                bands = calibration_bands(real == level, own.shares[level], study.units, study.confidence)
                tables.append(bands.assign(modelo=name, classe=study.levels[level]))
    columns = ["modelo", "classe", "previsto", "observado", "li", "ls", "n"]
    return pd.concat(tables, ignore_index=True)[columns] if tables else pd.DataFrame(columns=columns)
