"""Trees in words: a condition, and the outline that a printed model shows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ...display.report import Block
from ..problem import Problem
from .tree import Condition, Tree

_MOST_LINES = 31


@dataclass(frozen=True)
class Names:
    terms: list[str]
    indicators: Mapping[str, tuple[str, str]]  # The column and the level of each term that is a dummy.

    @classmethod
    def of(cls, problem: Problem) -> "Names":
        return cls(problem.predictors, problem.indicators)

    def condition(self, condition: Condition, number: Callable[[float], str]) -> str:
        term = self.terms[condition.predictor]
        if term in self.indicators:
            column, level = self.indicators[term]
            return f"{column} {'=' if '>' in condition.operator else '≠'} {level}"
        return f"{term} {condition.operator} {number(condition.cut)}"


def outline(trees: Sequence[Tree], values: Sequence[Sequence[object]], names: Names, heading: str) -> list[Block]:
    """A line for each node, indented by its depth, as far down as a screen holds. The last ones show their `values`."""
    grid: list[Sequence[object]] = [["condição", "linhas", heading]]
    for number, (tree, own) in enumerate(zip(trees, values, strict=True), 1):
        if (room := _MOST_LINES + 1 - len(grid)) < 3:
            break
        deepest = tree.depth_within(room)
        for node, _, path in tree.walk(deepest):
            root = f"árvore {number}" if len(trees) > 1 else "todas"
            text = "│ " * len(path) + names.condition(path[-1], "{:.7g}".format) if path else root
            value = f"{own[node]:.6g}" if isinstance(own[node], float) else own[node]
            if tree.predictor[node] >= 0:
                text, value = (f"{text} …", value) if len(path) == deepest else (text, "")
            grid.append([text, tree.rows[node], value])
    rest = sum(len(tree.rows) for tree in trees) + 1 - len(grid)
    return [grid, f"Há mais {rest} nós. tr_ml_rules(modelo) dá todas as regras."] if rest else [grid]
