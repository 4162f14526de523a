"""`tr_ml_tune` and `tr_ml_nested_cv`. The input is checked once; the folds are plain arrays."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from ..arguments import choice, exact_choice, whole
from ..display.progress import progress
from ..display.report import Block, Report
from ..errors import error
from ..guards.checks import check_fit
from ..mark.carrier import typed_columns
from ..mark.mark import Mark
from ..rows.stream import Stream
from ..splitting.design import key_name
from ..table.frames import as_frame
from .fit import Names
from .folding import Plan, fold_strategy, inherited, one_class_note
from .model import Model
from .problem import Problem
from .search import Search, next_seed
from .settings import model_of

# The first of each is the default.
_CLASS_METRICS = ("macro_f1", "accuracy", "balanced_accuracy", "kappa", "weighted_f1")
_NUMBER_METRICS = ("rmse", "mae", "r2")


@dataclass(frozen=True, repr=False, eq=False)
class Tuning(Report):
    """A search's winner and its history."""

    modelo: Model  # The winner, refitted on the whole table.
    historico: pd.DataFrame
    melhor_tentativa: int
    metrica: str
    minimizar: bool
    folds: int
    estrategia: str
    seed: int
    nota: str | None

    def blocks(self) -> list[Block]:
        mean = self.historico["media"].iloc[self.melhor_tentativa - 1]
        headline = (
            f"Melhor de {len(self.historico)} tentativas: a {self.melhor_tentativa}ª, com {self.metrica} de {mean:.4g} "
            f"em {self.folds} folds ({self.estrategia}). Esse valor é otimista: meça o modelo no teste."
        )
        return [headline, *self.modelo.blocks(), *filter(None, [self.nota])]


def tr_ml_tune(
    dados: Any,
    resposta: str = "",
    preditores: Names = "",
    modelo: str = "cart",
    tarefa: str = "auto",
    metrica: str = "auto",
    tentativas: int = 20,
    folds: int = 5,
    amplitude: str = "conservadora",
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str = "",
    seed: int = 42,
) -> Tuning:
    """A random search with R's trials and folds. By default the folds follow the split that made the table."""
    frame, mark, problem, plan, search, count, seed = _checked(locals(), untunable="not_tunable")
    stream = Stream(seed)
    built = plan.build(problem.y, bool(problem.levels), count, stream)
    note = one_class_note(built, problem.y, bool(problem.levels))
    with progress("Tentativas", search.trials) as bar:
        history, best, settings = search.run(problem, built, stream, seed, bar)
    model = Model.fitted(frame, mark, problem, settings, tuned=True)
    return Tuning(model, history, best + 1, search.metric, search.minimises, count, plan.strategy, seed, note)


def tr_ml_nested_cv(
    dados: Any,
    resposta: str = "",
    preditores: Names = "",
    modelo: str = "cart",
    tarefa: str = "auto",
    metrica: str = "auto",
    tentativas: int = 10,
    folds_externos: int = 5,
    folds: int = 3,
    amplitude: str = "conservadora",
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str = "",
    seed: int = 42,
) -> pd.DataFrame:
    """Tune inside each outer fold and score the winner outside it: `externa` is the honest estimate."""
    folds_externos = whole("folds_externos", folds_externos, 2)
    _, _, problem, plan, search, count, seed = _checked(locals(), untunable="bad_option")
    classes = bool(problem.levels)
    outer = plan.build(problem.y, classes, folds_externos, Stream(seed))
    note = one_class_note(outer, problem.y, classes)
    rows: list[tuple[Any, ...]] = []
    with progress("Tentativas", len(outer) * search.trials) as bar:
        for number, (training, validation) in enumerate(outer, 1):
            inner, inner_seed = problem.subset(training), next_seed(seed, number)
            stream = Stream(inner_seed)
            built = plan.subset(training).build(inner.y, classes, count, stream)
            history, best, settings = search.run(inner, built, stream, inner_seed, bar)
            score = search.score(problem, (training, validation), settings)
            rows.append(
                (
                    str(number),
                    len(training),
                    len(validation),
                    best + 1,
                    search.metric,
                    history["media"][best],
                    score,
                )
            )
    means = (sum(row[position] for row in rows) / len(rows) for position in (-2, -1))
    rows.append(("media", None, None, None, search.metric, *means))
    counts = ["n_treino", "n_validacao", "tentativa"]
    result = pd.DataFrame(rows, columns=["fold", *counts, "metrica", "interna", "externa"]).astype(
        dict.fromkeys(counts, "Int64")
    )
    if note:
        result.attrs["nota"] = note
    return result


class _Checked(NamedTuple):
    frame: pd.DataFrame
    mark: Mark | None
    problem: Problem
    plan: Plan
    search: Search
    folds: int
    seed: int


def _checked(given: dict[str, Any], untunable: str) -> _Checked:
    model = model_of(given["modelo"])
    if not isinstance(model, str) or model == "linear":
        message = (
            "Só cart, forest, svm e xgboost têm o que buscar aqui. "
            "Para um estimador do scikit-learn, use proteger(GridSearchCV(...))."
        )
        raise error(untunable, message)
    trials, folds, seed = (
        whole(name, given[name], least) for name, least in (("tentativas", 1), ("folds", 2), ("seed", 0))
    )
    wide = choice("amplitude", given["amplitude"], ("conservadora", "ampla")) == "ampla"
    estrategia, ordem, grupo = given["estrategia"], given["ordem"], given["grupo"]
    strategy = fold_strategy(estrategia, ordem, grupo)
    frame = as_frame(given["dados"])
    mark = check_fit(frame)
    columns = typed_columns(frame)
    strategy, ordem, grupo = inherited(estrategia, mark, columns) or (strategy, ordem, grupo)
    keys = [str(name).strip() for name in (ordem, grupo)]
    problem = Problem.of(columns, given["resposta"], given["preditores"], given["tarefa"], unwanted=keys)
    if folds > len(frame):
        raise error("bad_folds", f"Não dá para formar {folds} folds com {len(frame)} linhas. Use menos folds.")
    metrics = _CLASS_METRICS if problem.levels else _NUMBER_METRICS
    metric = exact_choice("metrica", given["metrica"], ("auto", *metrics))
    search = Search(model, metrics[0] if metric == "auto" else metric, trials, wide)
    plan = Plan.of(strategy, key_name(strategy, ordem, grupo, columns), columns)
    return _Checked(frame, mark, problem, plan, search, folds, seed)
