"""`tempo` and `numero_da_linha`: rows that are next to each other in some order have a like response."""

from collections.abc import Collection, Iterator

import numpy as np

from ...errors import shown
from .axes import in_table_order, instants, is_time, row_number
from .finding import Case, Finding, quoted, share, without
from .hints import names_a_row
from .sample import Sample, Variable, sample_size
from .statistics import Effect, between_pairs, level_means, within_levels

_LEAST = Effect(0.2, 2.75)
_LEAST_WITH_NO_CLOCK = Effect(0.5, 3.0)
_LEAST_FOR_A_ROW_NUMBER = Effect(0.2, 3.5)
_MOST_AXES = 4


def _passes(effect: Effect, least: Effect = _LEAST) -> bool:
    return effect.size >= least.size and effect.z >= least.z


def time_axes(sample: Sample) -> list[str]:
    """The finest first."""
    names = [name for name, v in sample.predictors.items() if is_time(name, v)]
    return sorted(names, key=lambda n: (sample.predictors[n].column.kind == "number", -sample.predictors[n].count))


def time_findings(sample: Sample, axes: list[str]) -> Iterator[Finding]:
    case = sample.case
    if case.order:
        return
    for name in axes[:_MOST_AXES]:
        train, test = instants(case.train[name], case.test[name])
        mixed = float((test < np.nanmax(train)).mean())
        if mixed < 0.05:
            return  # The sides are apart in time, whatever a coarser or a cyclic column says.
        if name not in case.design and _passes(effect := _in_time(sample, name, train)):
            is_text = sample.predictors[name].numbers is None
            way_out = "converta a coluna com pandas.to_datetime e " * is_text
            message = (
                f"No treino, {shown(case.response)} se parece entre vizinhos em {shown(name)} (correlação de "
                f"{share(effect.size)}), e {share(mixed)} das linhas do teste vêm antes do fim do treino. Para medir "
                f"o modelo no futuro, {way_out}use {case.call(estrategia='temporal', ordem=name)}."
            )
            yield Finding("tempo", (name,), message, effect.size)
            return


def _in_time(sample: Sample, name: str, times: np.ndarray) -> Effect:
    effect = _along(sample, name, times)
    if _passes(effect) or sample_size(len(times)) == len(times):
        return effect
    # A sample thins the neighbours out, so a short memory shows only in an unbroken stretch.
    size = sample_size(len(times))
    stretch = Sample(_narrowed(sample, name), np.sort(np.argpartition(times, size)[:size]))
    enough = len(stretch) and stretch.predictors[name].count >= 20
    return _along(stretch, name, times) if enough else effect


def _narrowed(sample: Sample, name: str) -> Case:
    case = sample.case
    kept = {name, case.response} | {n for n, v in sample.predictors.items() if v in sample.strongest}
    return Case({n: c for n, c in case.train.items() if n in kept}, {}, case.response, case.design, case.units)


def _along(sample: Sample, name: str, times: np.ndarray) -> Effect:
    variable, times = sample.predictors[name], times[sample.rows]
    codes = np.unique(times, return_inverse=True)[1]
    effect = sample.alike(codes, variable.present, sample.scores)
    if not _passes(effect) and sample.units is None:
        # A slow drift under much noise shows better between periods than between rows.
        effect = within_levels(sample.scores[variable.present], _stretches(codes, variable.present)[variable.present])
    if not _passes(effect) and sample.units is None:
        effect = sample.alike(codes, variable.present, sample.adjusted(_stretches(codes, variable.present)))
        if not _passes(effect) and in_table_order(variable) and not _is_sorted(sample.response):
            # Within a month or a day, the table's order is then the time's.
            effect = sample.alike(np.arange(len(sample)), variable.present, sample.scores)
    return effect


def _stretches(codes: np.ndarray, present: np.ndarray) -> np.ndarray:
    return codes * max(int(len(codes) ** 0.5), 2) // (codes[present].max() + 1)


def _is_sorted(response: Variable, order: np.ndarray | slice = slice(None)) -> bool:
    """Whether the response comes in runs, or nearly always moves one way."""
    steps = np.diff(response.codes[order])
    return int(min((steps < 0).sum(), (steps > 0).sum())) < 0.1 * len(steps)


def _as_a_series(sample: Sample, places: np.ndarray) -> Effect | None:
    """The likeness of neighbours, if the table wanders as a series does: no sorting of it gives that."""
    if sample.units is not None or sample.response.numbers is None:
        return None
    pairs = sample.neighbours(places, np.ones(len(sample), bool))
    effect = between_pairs(sample.scores, *pairs)
    if not _passes(effect, _LEAST_WITH_NO_CLOCK):
        return None
    trend = np.linalg.qr(np.vander(places / len(places), 3))[0]

    def wandering(scores: np.ndarray) -> Effect:
        return between_pairs(scores - trend @ (trend.T @ scores), *pairs)

    measures = [v.numbers for v in sample.predictors.values() if v.numbers is not None and v.count > len(sample) / 3]
    sizes = [wandering(values[:, None] / np.ptp(values)).size for values in measures if np.isfinite(values).all()]
    if len(sizes) >= 3 and np.median(sizes) >= _LEAST_WITH_NO_CLOCK.size:
        return effect
    left = sample.scores
    for variable in sample.strongest:
        if variable.count <= len(sample) / 5:  # The table may be sorted by it.
            left = left - level_means(left, variable.codes)[variable.codes]
    is_sorted = _is_sorted(sample.response, np.argsort(places))
    return effect if not is_sorted and _passes(wandering(left), _LEAST_WITH_NO_CLOCK) else None


def _only_measures(sample: Sample) -> bool:
    """Whether no column could be what the table was arranged by."""
    return all(
        v.numbers is not None and not (2 < v.count < len(sample) / 3 and v.in_runs) for v in sample.predictors.values()
    )


def stand_ins_for_time(sample: Sample, earlier: list[Finding]) -> set[str]:
    """Columns that only grow with a time that is already accounted for, and so say nothing new."""
    time = sample.predictors.get(next((f.colunas[0] for f in earlier if f.tipo == "tempo"), sample.case.order))
    if time is None:
        return set()
    places = {n: v.ranks if v.numbers is not None else row_number(n, v) for n, v in sample.predictors.items()}
    return {n for n, p in places.items() if p is not None and abs(np.corrcoef(p, time.ranks)[0, 1]) > 0.995}


def row_findings(sample: Sample, explained: Collection[str], may_be_time: bool) -> Iterator[Finding]:
    """`may_be_time` if nothing else accounts for a likeness between neighbouring rows."""
    case, response = sample.case, shown(sample.case.response)
    for name, variable in sample.predictors.items():
        if name in explained or (places := row_number(name, variable)) is None:
            continue
        effect = sample.alike(places, variable.present, sample.scores)
        if not _passes(effect, _LEAST_FOR_A_ROW_NUMBER):
            continue
        evidence = f"linhas vizinhas em {shown(name)} têm {response} parecido (correlação de {share(effect.size)})"
        if may_be_time and variable.numbers is not None and not names_a_row(name) and _as_a_series(sample, places):
            train, test = instants(case.train[name], case.test[name])
            if (test < np.nanmax(train)).mean() >= 0.05:
                call = case.call(estrategia="temporal", ordem=name)
                message = f"No treino, {evidence}, como numa série. Se a coluna conta o tempo, use {call}."
                yield Finding("tempo", (name,), message, effect.size)
            may_be_time = False
        else:
            message = (
                f"{shown(name)} parece só numerar as linhas, mas, no treino, {evidence}, como num arquivo ordenado. "
                f"Tire-a dos preditores, com {without(name)}."
            )
            yield Finding("numero_da_linha", (name,), message, effect.size)
    may_be_time = may_be_time and case.interleaved and _only_measures(sample)
    if may_be_time and (series := _as_a_series(sample, np.arange(len(sample)))):
        message = (
            f"No treino, linhas seguidas têm {response} parecido (correlação de {share(series.size)}), como numa "
            f"série. Se a tabela está na ordem do tempo, numere-a, com dados[{quoted('t')}] = range(len(dados)), e "
            f"use {case.call(estrategia='temporal', ordem='t')}."
        )
        yield Finding("tempo", (), message, series.size)
