"""Trees in words: a condition, and the outline that a printed model shows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ...display.report import Block
from ...language import say
from ..problem import Problem
from .tree import Condition, Tree

_MOST_LINES = 31
_LINES_OF_ONE_SPLIT = 3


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
            return f"{column} = {level}" if condition.operator in (">", ">=") else f"{column} ≠ {level}"
        return f"{term} {condition.operator} {number(condition.cut)}"


def outline(trees: Sequence[Tree], values: Sequence[Sequence[object]], names: Names, heading: str) -> list[Block]:
    """A line for each node, indented by its depth, as far down as a screen holds. The last ones show their `values`."""
    lines: list[Sequence[object]] = []
    for number, (tree, own_values) in enumerate(zip(trees, values, strict=True), 1):
        room = _MOST_LINES - len(lines)
        if room < _LINES_OF_ONE_SPLIT:
            break
        root = say("árvore {number}", number=number) if len(trees) > 1 else say("todas")
        deepest = tree.depth_within(room)
        for node, _, path in tree.walk(deepest):
            text = "│ " * len(path) + names.condition(path[-1], "{:.7g}".format) if path else root
            value = own_values[node]
            if isinstance(value, float):
                value = f"{value:.6g}"
            if tree.predictor[node] < 0:
                lines.append([text, tree.rows[node], value])
            elif len(path) == deepest:
                lines.append([f"{text} …", tree.rows[node], value])
            else:
                lines.append([text, tree.rows[node], ""])
    blocks: list[Block] = [[[say("condição"), say("linhas"), heading], *lines]]
    if rest := sum(len(tree.rows) for tree in trees) - len(lines):
        blocks.append(say("Há mais {count} nós. tr_ml_rules(modelo) dá todas as regras.", count=rest))
    return blocks
