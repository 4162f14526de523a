"""`numero_da_linha`: a column that only numbers the rows tells the response, as in a sorted file."""

from collections.abc import Iterator

from ...errors import shown
from ...language import say, to_say
from .axes import row_number
from .finding import Finding, without
from .search import Check, Search
from .statistics import Effect

_LEAST = Effect(0.2, 3.5)


def row_findings(search: Search) -> Iterator[Finding]:
    sample, explained = search.sample, search.explained()
    for name, variable in sample.predictors.items():
        places = None if name in explained else row_number(name, variable)
        if places is None:
            continue
        effect = sample.alike(places, variable.present, sample.scores)
        if effect.reaches(_LEAST):
            message = say(
                "{column} parece só numerar as linhas, mas, no treino, linhas vizinhas em {column} têm {response} "
                "parecido (correlação de {size:.0%}), como num arquivo ordenado. Tire-a dos preditores, com {code}.",
                column=shown(name),
                response=shown(search.split.response),
                size=effect.size,
                code=without(name),
            )
            yield Finding("numero_da_linha", (name,), message, effect.size)


CHECK = Check("numero_da_linha", row_findings, to_say("{share:.0%} de correlação entre vizinhos"))
