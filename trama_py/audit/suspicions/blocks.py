"""`espaco`: the blocks of a spatial split are so small that like neighbours stand on both sides."""

from collections.abc import Iterator

import numpy as np

from ...errors import shown
from ...language import say, to_say
from ...mark.plane import block_hashes
from .finding import Finding
from .search import Check, Search
from .statistics import Effect, between_pairs

_PROBES = 300
_LEAST = Effect(0.4, 3.0)
_FADED = 0.3
_FEWEST_BLOCKS = 12


def block_findings(search: Search) -> Iterator[Finding]:
    """A training row's nearest one in another block stands for a test row's nearest one in training."""
    recipe, sample = search.split.recipe, search.sample
    if not recipe.coordenadas or not set(recipe.coordenadas) <= set(sample.predictors):
        return
    x, y = (sample.predictors[name].column.numbers() for name in recipe.coordenadas)
    points = x + 1j * y
    probes = np.arange(len(points))[:: len(points) // _PROBES + 1]
    distances = np.abs(points[probes, None] - points).astype(np.float32)
    if recipe.margem:
        distances[distances <= float(recipe.margem)] = np.inf

    def likeness(side: float) -> Effect:
        blocks = block_hashes(points, side)
        across = np.where(blocks[probes, None] == blocks, np.inf, distances)
        has_one = np.isfinite(across.min(axis=1))
        return between_pairs(sample.scores, probes[has_one], across.argmin(axis=1)[has_one])

    effect = likeness(recipe.bloco)
    if not effect.reaches(_LEAST):
        return
    side, left = recipe.bloco, effect.size
    while left > _FADED and len(np.unique(block_hashes(points, 2 * side))) >= _FEWEST_BLOCKS:
        side *= 2
        left = likeness(side).size
    if left > effect.size - 0.1:
        return  # A trend over the whole map, which no block would part.
    margin = {"margem": recipe.margem} if recipe.margem else {}
    message = say(
        "Os blocos são pequenos: no treino, pontos vizinhos de blocos diferentes têm {response} parecido (correlação "
        "de {size:.0%}). Para medir o modelo em outros lugares, use {call}, em que ela cai para {left:.0%}.",
        response=shown(search.split.response),
        size=effect.size,
        call=search.split.call(estrategia="espacial", coordenadas=list(recipe.coordenadas), bloco=side, **margin),
        left=max(left, 0),
    )
    yield Finding("espaco", recipe.coordenadas, message, effect.size)


CHECK = Check("espaco", block_findings, to_say("{share:.0%} de correlação entre vizinhos"))
