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
_LEAST_GAIN = 0.1  # How much lower the correlation must be under the design that is advised.
_MARGIN_SHARE = 0.25  # Of a block's side. A wider margin would take most of training.


def block_findings(search: Search) -> Iterator[Finding]:
    recipe, sample = search.split.recipe, search.sample
    if not recipe.coordenadas or not set(recipe.coordenadas) <= set(sample.predictors):
        return
    x, y = (sample.predictors[name].column.numbers() for name in recipe.coordenadas)
    neighbours = _Neighbours(x + 1j * y, sample.scores)
    side, margin = recipe.bloco, float(recipe.margem or 0)
    effect = neighbours.likeness(side, margin)
    if not effect.reaches(_LEAST):
        return
    left = effect.size
    while left > _FADED and neighbours.block_count(2 * side) >= _FEWEST_BLOCKS:
        side *= 2
        left = neighbours.likeness(side, margin).size
    if side == recipe.bloco:
        return  # They are as large as the map allows.
    if left > _FADED:  # Points along a block's edge stay near at any size.
        margin = max(margin, side * _MARGIN_SHARE)
        left = neighbours.likeness(side, margin).size
    # Near a correlation of 1, a small fall already doubles the error of guessing a point by its neighbour.
    if effect.size - left < min(_LEAST_GAIN, 1 - effect.size):
        return
    lengths = {"bloco": side, "margem": margin} if margin else {"bloco": side}
    message = say(
        "Os blocos são pequenos: no treino, pontos vizinhos de blocos diferentes têm {response} parecido (correlação "
        "de {size:.0%}). Para medir o modelo em outros lugares, use {call}, em que ela cai para {left:.0%}.",
        response=shown(search.split.response),
        size=effect.size,
        call=search.split.call(estrategia="espacial", coordenadas=list(recipe.coordenadas), **lengths),
        left=max(left, 0),
    )
    yield Finding("espaco", recipe.coordenadas, message, effect.size)


class _Neighbours:
    """A training row's nearest one in another block stands for a test row's nearest one in training."""

    def __init__(self, points: np.ndarray, scores: np.ndarray) -> None:
        self._points, self._scores = points, scores
        self._probes = np.arange(len(points))[:: len(points) // _PROBES + 1]
        self._distances = np.abs(points[self._probes, None] - points).astype(np.float32)

    def block_count(self, side: float) -> int:
        return len(np.unique(block_hashes(self._points, side)))

    def likeness(self, side: float, margin: float) -> Effect:
        blocks = block_hashes(self._points, side)
        is_too_near = (blocks[self._probes, None] == blocks) | (self._distances <= margin)
        distances = np.where(is_too_near, np.inf, self._distances)
        has_one = np.isfinite(distances.min(axis=1))
        return between_pairs(self._scores, self._probes[has_one], distances.argmin(axis=1)[has_one])


CHECK = Check("espaco", block_findings, to_say("{share:.0%} de correlação entre vizinhos"))
