"""R's `sample(n, size, replace = TRUE, prob = weights)`."""

import numpy as np

from .stream import Stream

MOST_WEIGHTS = 200  # For more, R has another method.


def weighted_indices(weights: np.ndarray, count: int, stream: Stream) -> np.ndarray:
    """Each draw gives the first item, from the heaviest down, whose running sum reaches one uniform number."""
    shares = weights / np.cumsum(weights)[-1]  # Added one by one, as R does; `sum` would round otherwise.
    order = np.array(_heaviest_first(shares.tolist()))
    running = np.cumsum(shares[order])
    return order[np.searchsorted(running[:-1], stream.uniforms(count))]


def _heaviest_first(weights: list[float]) -> list[int]:
    """A heapsort with the lightest at the root. No other sort leaves equal weights in R's order."""
    heap = list(range(len(weights)))

    def sink(parent: int, size: int) -> None:
        while (child := 2 * parent + 1) < size:
            if child + 1 < size and weights[heap[child + 1]] < weights[heap[child]]:
                child += 1
            if weights[heap[child]] >= weights[heap[parent]]:
                return
            heap[parent], heap[child] = heap[child], heap[parent]
            parent = child

    for parent in reversed(range(len(heap) // 2)):
        sink(parent, len(heap))
    for last in reversed(range(1, len(heap))):
        heap[0], heap[last] = heap[last], heap[0]
        sink(0, last)
    return heap
