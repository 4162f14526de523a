"""`set_seed`: R's random stream in the user's hands."""

from collections.abc import Sized
from numbers import Real
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from ..arguments import LARGEST_INTEGER, checked_number, exact_choice, flag, whole
from ..errors import error, shown, warn
from ..language import say, to_say
from .stream import Stream
from .weighted import MOST_WEIGHTS, weighted_indices

SAMPLE_KINDS = ("Rejection", "Rounding")


class RandomStream:
    """The draws that follow R's `set.seed`. Each call goes on where the last one stopped."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream

    def __repr__(self) -> str:
        stream = self._stream
        call = f'set_seed({stream.seed}, sample_kind="{stream.sample_kind}")'
        return say("<{call}; números já usados: {used}>", call=call, used=stream.used)

    def runif(self, n: int) -> np.ndarray:
        """R's `runif(n)`."""
        return stream_of(self).uniforms(whole("n", n, 0))

    def sample(
        self, x: Any, size: float | None = None, replace: bool = False, prob: npt.ArrayLike | None = None
    ) -> Any:
        """R's `sample`, of the positions 0 to x - 1 if `x` is a number, or else of its items.

        A Series or an Index gives its like, and anything else an array. A fractional `size` is cut down.
        """
        if isinstance(x, Real):
            return self._positions(whole("x", x, 1), size, replace, prob)
        items = _as_items(x)
        return items.take(self._positions(len(items), size, replace, prob))

    def _positions(self, n: int, size: float | None, replace: bool, prob: npt.ArrayLike | None) -> np.ndarray:
        count = n if size is None else _as_size(size)
        if flag("replace", replace):
            if prob is None:
                return stream_of(self).indices(n, count)
            return weighted_indices(_as_weights(prob, n), count, stream_of(self))
        if prob is not None:
            message = say("`prob` só vale com replace=True: sem reposição, o R usa um método que não reproduzimos.")
            raise error("bad_option", message)
        if count > n:
            message = to_say("Não dá para sortear {count} de {n} sem reposição. Diminua `size`, ou passe replace=True.")
            raise error("bad_param", say(message, count=count, n=n))
        return stream_of(self).sample(n, count)


def set_seed(seed: int, sample_kind: str = "Rejection") -> RandomStream:
    """R's `set.seed(seed)`, as an object that draws, and that the split and `folds` take as `seed`.

    `sample_kind="Rounding"` gives the draws of R before 3.6.
    """
    rounding = exact_choice("sample_kind", sample_kind, SAMPLE_KINDS) == "Rounding"
    return RandomStream(Stream(whole("seed", seed, -LARGEST_INTEGER), rounding))


def stream_of(seed: object) -> Stream:
    """For a `seed` argument: a result of `set_seed` goes on, and a number starts afresh."""
    if not isinstance(seed, RandomStream):
        return Stream(whole("seed", seed, 0))
    if seed._stream.lost_track_of_r:
        warn(say("Depois do train() do caret, os sorteios já não são os do R. Chame set_seed de novo, aqui e no R."))
    return seed._stream


def _as_items(x: Any) -> np.ndarray | pd.Series | pd.Index:
    if isinstance(x, pd.DataFrame):
        message = say("Para sortear linhas de uma tabela, use dados.iloc[r.sample(len(dados), size)].")
        raise error("bad_param", message)
    has_order = isinstance(x, Sized) and not isinstance(x, str | bytes | set | frozenset | dict)
    if not has_order or getattr(x, "ndim", 1) != 1 or len(x) == 0:
        message = say("`x` deve ser um número inteiro ou uma sequência de itens, mas veio {value}.", value=shown(x))
        raise error("bad_param", message)
    if isinstance(x, np.ndarray | pd.Series | pd.Index):
        return x
    return pd.Series(x).to_numpy()  # NumPy alone would turn [1, "a"] into two texts.


def _as_size(size: object) -> int:
    refusal = to_say("`{name}` deve ser um número de 0 a {most}, mas veio {value}.")
    return int(checked_number("size", size, lambda v: 0 <= v <= LARGEST_INTEGER, refusal, most=LARGEST_INTEGER))


def _as_weights(prob: npt.ArrayLike, n: int) -> np.ndarray:
    if n > MOST_WEIGHTS:
        message = to_say("`prob` vale para até {most} itens: acima disso, o R usa um método que não reproduzimos.")
        raise error("bad_option", say(message, most=MOST_WEIGHTS))
    try:
        weights = np.asarray(prob, np.float64)
    except (TypeError, ValueError):
        weights = np.empty(0)
    if weights.shape != (n,) or (weights < 0).any() or not 0 < weights.sum() < np.inf:
        message = to_say("`prob` deve ter {n} peso(s), nenhum negativo e algum maior que 0, mas veio {value}.")
        raise error("bad_param", say(message, n=n, value=shown(prob)))
    return weights
