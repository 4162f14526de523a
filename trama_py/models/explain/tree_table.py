"""`tr_ml_tree_plot`: one tree of a model as a table of boxes, with their texts and places."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...arguments import flag, whole
from ...display.plot import decimal
from ...errors import error
from ..engines.cart import Cart
from ..engines.figs import Figs
from ..engines.reading import Names
from ..engines.tree import Tree
from ..model import Model
from .base import check_kind
from .tree_plot import TreePlot


class _Chosen(NamedTuple):
    tree: Tree
    quality: np.ndarray
    names: Names
    title: str


def tr_ml_tree_plot(
    modelo: Model, arvore: int = 1, mostrar_n: bool = True, mostrar_impureza: bool = False, casas: int = 3
) -> TreePlot:
    """A CART, or tree number `arvore` of a FIGS model or a forest. The table is `.dados`; `.plot()` draws it."""
    check_kind(modelo, ("cart", "figs", "forest"), "árvores a desenhar", "Veja tr_models_importance_table.", "ml")
    with_rows, with_quality = flag("mostrar_n", mostrar_n), flag("mostrar_impureza", mostrar_impureza)
    number = partial(decimal, places=whole("casas", casas, 0, 6))
    tree, quality, names, title = _choose(modelo, arvore)
    is_cart, is_figs = isinstance(modelo.ajuste, Cart), isinstance(modelo.ajuste, Figs)
    levels, quality_name = None if is_figs else modelo.niveis, "impureza" if is_cart else "ganho"

    visits = list(tree.walk())
    ids = {node: place if is_cart else node + 1 for node, place, _ in visits}
    nodes = {place: node for node, place, _ in visits}
    decisions = {place // 2: names.condition(path[-1], number) for _, place, path in visits if place % 2 == 0}
    x = {place: float(count) for count, place in enumerate((place for place in nodes if place not in decisions), 1)}
    for place in sorted(decisions, reverse=True):
        x[place] = (x[2 * place] + x[2 * place + 1]) / 2

    rows = []
    for node, place, path in visits:
        value = levels[int(tree.value[node])] if levels else number(tree.value[node])
        lines = [decisions.get(place) or f"{'contribuição' if is_figs else 'previsão'}: {value}"]
        if with_rows:
            lines.append(f"n = {number(tree.rows[node])}")
        if with_quality and not np.isnan(quality[node]):
            lines.append(f"{quality_name} = {number(quality[node])}")
        rows.append(
            {
                "id": ids[node],
                "pai": ids[nodes[place // 2]] if path else None,
                "ramo": ("não" if place % 2 else "sim") if path else None,
                "folha": place not in decisions,
                "decisao": decisions.get(place),
                "valor": value,
                "valor_num": np.nan if levels else tree.value[node],
                "n": tree.rows[node],
                "qualidade": quality[node],
                "nome_qualidade": quality_name,
                "label": "\n".join(lines),
                "x": x[place],
                "y": -len(path),
                "x_pai": x[place // 2] if path else np.nan,
                "y_pai": 1 - len(path) if path else np.nan,
            }
        )
    return TreePlot(pd.DataFrame(rows).astype({"pai": "Int64"}), title)


def _choose(model: Model, arvore: object) -> _Chosen:
    fit = model.ajuste
    if isinstance(fit, Cart):
        return _Chosen(fit.tree, fit.risk / fit.tree.rows, fit.names, f"CART para {model.resposta}")
    count = len(fit.trees if isinstance(fit, Figs) else fit.roots)
    if not count:
        raise error("bad_param", f"Este FIGS não tem árvores para `arvore` escolher. {fit.meaning} Reduza `min_n`.")
    position = whole("arvore", arvore, 1, count) - 1
    title = f"para {model.resposta}: árvore {position + 1} de {count}"
    if isinstance(fit, Figs):
        title = title.replace(": árvore", f" = {model.niveis[1]}: árvore") if model.niveis else title
        return _Chosen(fit.trees[position], fit.gains[position], fit.names, f"FIGS {title}")
    tree, gains = fit.tree(position)
    return _Chosen(tree, gains, Names.of(model.problem), f"Floresta {title}")
