"""`tr_ml_tree_plot`: one tree of a model as a table of boxes, with their texts and places."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ...arguments import flag, whole
from ...display.plot import decimal
from ...errors import error
from ...language import PORTUGUESE, say, speaking, to_say
from ..appearance import refusing_appearance
from ..engines.reading import Names
from ..engines.tree import Tree
from ..model import Model
from .base import check_kind, target_name
from .tree_plot import TreePlot, horizontal_places


@dataclass(frozen=True)
class _Chosen:
    """One tree of a model, and how that kind of model reads."""

    tree: Tree
    quality: np.ndarray
    names: Names
    title: str
    levels: list[str] | None  # None if its nodes hold numbers.
    leaf_text: str = to_say("previsão: {value}")
    quality_name: str = "ganho"
    quality_text: str = to_say("ganho = {value}")
    has_rparts_ids: bool = False


@refusing_appearance
def tr_ml_tree_plot(
    modelo: Model, arvore: int = 1, mostrar_n: bool = True, mostrar_impureza: bool = False, casas: int = 3
) -> TreePlot:
    """A CART, or tree number `arvore` of a FIGS model or a forest. The table is `.dados`; `.plot()` draws it."""
    check_kind(modelo, ("cart", "figs", "forest"), family="ml")
    with_rows, with_quality = flag("mostrar_n", mostrar_n), flag("mostrar_impureza", mostrar_impureza)
    number = partial(decimal, places=whole("casas", casas, 0, 6))
    chosen = _CHOOSERS[modelo.modelo](modelo, arvore)
    tree = chosen.tree
    # A place is R's number for a node: the root is 1, and the children of n are 2n and 2n + 1.
    visits = {visit.number: visit for visit in tree.walk()}
    ids = {place: place if chosen.has_rparts_ids else visit.node + 1 for place, visit in visits.items()}
    x = horizontal_places({place: place // 2 for place in visits})

    def decision(place: int) -> str | None:
        """An inner node shows its left child's condition."""
        left = visits.get(2 * place)
        return chosen.names.condition(left.path[-1], number) if left else None

    def value(node: int) -> str:
        return chosen.levels[int(tree.value[node])] if chosen.levels else number(tree.value[node])

    def label(node: int, place: int) -> str:
        lines = [decision(place) or say(chosen.leaf_text, value=value(node))]
        if with_rows:
            lines.append(f"n = {number(tree.rows[node])}")
        if with_quality and not np.isnan(chosen.quality[node]):
            lines.append(say(chosen.quality_text, value=number(chosen.quality[node])))
        return "\n".join(lines)

    labels = [label(node, place) for node, place, _ in visits.values()]
    with speaking(PORTUGUESE):  # Only what is drawn follows the language.
        rows = [
            {
                "id": ids[place],
                "pai": ids.get(place // 2),
                "ramo": _answer(place),
                "folha": 2 * place not in visits,
                "decisao": decision(place),
                "valor": value(node),
                "valor_num": np.nan if chosen.levels else tree.value[node],
                "n": tree.rows[node],
                "qualidade": chosen.quality[node],
                "nome_qualidade": chosen.quality_name,
                "label": own_label,
                "x": x[place],
                "y": -len(path),
                "x_pai": x.get(place // 2, np.nan),
                "y_pai": 1 - len(path) if path else np.nan,
            }
            for (node, place, path), own_label in zip(visits.values(), labels, strict=True)
        ]
    return TreePlot(pd.DataFrame(rows).astype({"pai": "Int64"}), chosen.title)


def _answer(place: int) -> str | None:
    """To the parent's condition. A left child has an even number."""
    if place == 1:
        return None
    return "não" if place % 2 else "sim"


def _cart(model: Model, _arvore: object) -> _Chosen:
    cart = model.ajuste
    return _Chosen(
        cart.tree,
        cart.risk / cart.tree.rows,
        cart.names,
        say("CART para {response}", response=model.resposta),
        model.niveis,
        quality_name="impureza",
        quality_text=to_say("impureza = {value}"),
        has_rparts_ids=True,
    )


def _figs(model: Model, arvore: object) -> _Chosen:
    figs = model.ajuste
    if not figs.trees:
        message = say("Este FIGS não tem árvores para `arvore` escolher. {reason} Reduza `min_n`.", reason=figs.meaning)
        raise error("bad_param", message)
    number = whole("arvore", arvore, 1, len(figs.trees))
    target = target_name(model)
    title = say(
        "FIGS para {response}: árvore {number} de {count}", response=target, number=number, count=len(figs.trees)
    )
    return _Chosen(
        figs.trees[number - 1], figs.gains[number - 1], figs.names, title, None, to_say("contribuição: {value}")
    )


def _forest(model: Model, arvore: object) -> _Chosen:
    forest = model.ajuste
    count = len(forest.roots)
    number = whole("arvore", arvore, 1, count)
    title = say(
        "Floresta para {response}: árvore {number} de {count}", response=model.resposta, number=number, count=count
    )
    tree, nodes = forest.tree(number - 1)
    return _Chosen(tree, forest.gains[nodes], Names.of(model.problem), title, model.niveis)


_CHOOSERS = {"cart": _cart, "figs": _figs, "forest": _forest}
