"""`tempo`: neighbours in time have a like response, and the split mixes past and future."""

from collections.abc import Iterator

import numpy as np

from ...errors import shown
from ...language import say, to_say
from ...leaks.leak import quoted
from .axes import as_instants, in_table_order, instants, is_sorted, wraps
from .finding import AuditedSplit, Finding
from .sample import Sample, sample_size
from .search import Check, Search
from .statistics import Effect, within_levels

LEAST_MIXED = 0.05  # The share of test rows that come before the end of training.
_LEAST = Effect(0.2, 2.75)
_MOST_AXES = 4


def time_findings(search: Search) -> Iterator[Finding]:
    split = search.split
    if split.order:
        return
    for name in search.time_axes[:_MOST_AXES]:
        train, test = instants(split.train[name], split.test[name])
        mixed = float((test < np.nanmax(train)).mean())
        if mixed < LEAST_MIXED:
            return  # The sides are apart in time, whatever a coarser or a cyclic column says.
        if name in split.design:
            continue
        effect = _in_time(search.sample, name, train)
        if effect.reaches(_LEAST):
            yield Finding("tempo", (name,), _message(search, name, effect, mixed), effect.size)
            return


def _message(search: Search, name: str, effect: Effect, mixed: float) -> str:
    evidence = say(
        "No treino, {response} se parece entre vizinhos em {column} (correlação de {size:.0%}), e {mixed:.0%} das "
        "linhas do teste vêm antes do fim do treino.",
        response=shown(search.split.response),
        column=shown(name),
        size=effect.size,
        mixed=mixed,
    )
    split, predictors = search.split, search.sample.predictors
    if wraps(name, predictors):
        advice = numbering_advice(split)
    elif predictors[name].numbers is None:
        code, call = as_instants(name, split.train[name]), split.by_time(name)
        advice = say(
            "Para medir o modelo no futuro, converta a coluna, com {code}, e use {call}.", code=code, call=call
        )
    else:
        advice = say("Para medir o modelo no futuro, use {call}.", call=split.by_time(name))
    if split.units:
        question = say("Esta divisão mede o modelo em outros grupos, no mesmo período, e serve se essa é a pergunta.")
    elif any(finding.tipo == "grupo" for finding in search.found):
        question = say("Num painel, escolha pela pergunta: outros grupos no mesmo período, ou o futuro destes mesmos.")
    else:
        return f"{evidence} {advice}"
    return f"{evidence} {question} {advice}"


def numbering_advice(split: AuditedSplit) -> str:
    name = "t"
    while name in split.train:
        name += "_"
    return say(
        "Se a tabela está na ordem do tempo, numere-a, com {code}, e use {call}.",
        code=f"dados[{quoted(name)}] = range(len(dados))",
        call=split.by_time(name),
    )


def _in_time(sample: Sample, name: str, times: np.ndarray) -> Effect:
    """`times` has every training row's instant."""
    effect = _along(sample, name, times)
    size = sample_size(len(times))
    if effect.reaches(_LEAST) or size == len(times):
        return effect
    # A sample thins the neighbours out, so a short memory shows only in an unbroken stretch.
    earliest = np.sort(np.argpartition(times, size)[:size])
    stretch = Sample(_narrowed(sample, name), earliest)
    if not len(stretch) or stretch.predictors[name].count < 20:
        return effect
    return _along(stretch, name, times)


def _narrowed(sample: Sample, name: str) -> AuditedSplit:
    """The training side, with only the columns that `_along` reads."""
    split = sample.split
    strong = [other for other, variable in sample.predictors.items() if variable in sample.strongest]
    train = {other: column for other, column in split.train.items() if other in (name, split.response, *strong)}
    return AuditedSplit(train, {}, split.response, split.design, split.units)


def _along(sample: Sample, name: str, times: np.ndarray) -> Effect:
    """The first of several ways to look at the neighbours that shows a likeness, or else the last."""
    variable = sample.predictors[name]
    present = variable.present
    codes = np.unique(times[sample.rows], return_inverse=True)[1]
    effect = sample.alike(codes, present, sample.scores)
    if effect.reaches(_LEAST) or sample.units is not None:
        return effect
    # A slow drift under much noise shows better between periods than between rows.
    periods = codes * max(int(len(codes) ** 0.5), 2) // (codes[present].max() + 1)
    effect = within_levels(sample.scores[present], periods[present])
    if effect.reaches(_LEAST):
        return effect
    effect = sample.alike(codes, present, sample.adjusted(periods))
    if effect.reaches(_LEAST) or not in_table_order(variable) or is_sorted(sample.response.codes):
        return effect
    # Within a month or a day, the table's order is then the time's.
    return sample.alike(np.arange(len(sample)), present, sample.scores)


CHECK = Check("tempo", time_findings, to_say("{share:.0%} de correlação entre vizinhos"))
