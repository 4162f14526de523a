"""`tr_ml_rules`: the way to each leaf, in words."""

from functools import cache

import numpy as np
import pandas as pd

from ...language import say
from ..engines.cart import Cart
from ..engines.figs import Figs
from ..engines.reading import Names
from ..engines.tree import Tree
from ..model import Model
from .base import check_kind


def tr_ml_rules(modelo: Model) -> pd.DataFrame:
    """A row for each leaf of a CART or FIGS model. `attrs["nota"]` says how to read the table."""
    check_kind(modelo, ("cart", "figs"), family="ml")
    return _cart_rules(modelo.ajuste) if isinstance(modelo.ajuste, Cart) else _figs_rules(modelo.ajuste)


def _cart_rules(cart: Cart) -> pd.DataFrame:
    nodes, numbers, rules = zip(*_leaves(cart.tree, cart.names), strict=True)
    values = cart.tree.value.take(nodes)
    shown = pd.Categorical.from_codes(values.astype(int), pd.Index(cart.levels)) if cart.levels else values
    table = pd.DataFrame({"arvore": 1, "regra": rules, "valor": shown, "no": numbers})
    if cart.levels:
        note = say("Cada linha de dados cumpre uma só regra, e a previsão é o seu valor: a classe mais comum da folha.")
    else:
        note = say("Cada linha de dados cumpre uma só regra, e a previsão é o seu valor: a média da folha.")
    table.attrs["nota"] = note
    return table


def _figs_rules(figs: Figs) -> pd.DataFrame:
    rows = [
        (number, rule, tree.value[node])
        for number, tree in enumerate(figs.trees, 1)
        for node, _, rule in sorted(_leaves(tree, figs.names))
    ]
    if not rows:
        rows = [(0, "", figs.mean)]
    table = pd.DataFrame(rows, columns=["arvore", "regra", "valor"])
    table.attrs["nota"] = figs.meaning
    return table


def _leaves(tree: Tree, names: Names) -> list[tuple[int, int, str]]:
    """Each leaf's position, its number and its rule."""
    worded = cache(lambda condition: names.condition(condition, _exact))
    return [
        (node, number, " e ".join(map(worded, path))) for node, number, path in tree.walk() if tree.predictor[node] < 0
    ]


def _exact(cut: float) -> str:
    """Seventeen digits, so that the rule, typed into R or Python, picks the very rows of the leaf."""
    return np.format_float_positional(cut + 0.0, precision=17, unique=False, fractional=False, trim="-")
