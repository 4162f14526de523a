"""`tr_ml_tune` and `tr_ml_nested_cv`. The input is checked once; the folds are plain arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arguments import flag, whole
from ..display.progress import progress
from ..display.report import Block, Report
from ..errors import error
from ..guards.fitting import check_fit
from ..language import say
from ..mark.access import typed_columns
from ..mark.facts import Recipe
from ..mark.mark import Mark
from ..rows.stream import Stream
from ..splitting.designs import asked_recipe
from ..splitting.designs.base import Design, Fold
from ..splitting.folds import Folds, fold_design, inherited_recipe, one_class_note
from ..table.frames import AnyTable, as_frame
from .model import Model
from .predictors import Names
from .sample import Sample
from .scoring.by_fold import narrow_folds_note
from .search import Search, next_seed
from .trial import FoldScoring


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
        headline = say(
            "Melhor de {trials} tentativas: a {best}ª, com {metric} de {mean:.4g} em {folds} folds ({strategy}). "
            "Esse valor é otimista: meça o modelo no teste.",
            trials=len(self.historico),
            best=self.melhor_tentativa,
            metric=self.metrica,
            mean=mean,
            folds=self.folds,
            strategy=self.estrategia,
        )
        return [headline, *self.modelo.blocks(), *filter(None, [self.nota])]


def tr_ml_tune(
    dados: AnyTable,
    resposta: str = "",
    preditores: Names = "",
    modelo: str = "cart",
    tarefa: str = "auto",
    metrica: str = "auto",
    tentativas: int = 20,
    folds: int | Folds = 5,
    amplitude: str = "conservadora",
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str = "",
    seed: int = 42,
    *,
    preparar: bool = False,
    corte: float | str = 0.5,
) -> Tuning:
    """A random search with R's trials and folds. By default the folds follow the split that made the table.

    `folds` is their number, or a result of `folds` for this table.
    """
    search = Search.checked(modelo, metrica, tentativas, amplitude, seed, corte, untunable="not_tunable")
    folds = _checked_folds("folds", folds)
    asked = _asked_design(estrategia, ordem, grupo, folds)
    frame, mark, sample, design = _read(dados, resposta, preditores, tarefa, preparar, asked)
    _check_enough_rows(folds, sample)
    search = search.suited_to(sample)

    stream = Stream(search.seed)
    built = _built(folds, frame, design, sample, stream)
    strategy = design.recipe.estrategia
    note = one_class_note(built, sample.y, bool(sample.levels), strategy)
    with progress(say("Tentativas × folds"), len(built) * search.trials) as bar:
        history, best, settings = search.run(sample, built, stream, search.seed, bar.update)
    if search.metric == "r2":
        note = _r2_note(history.filter(like="fold_").iloc[best], sample, built, strategy)
    model = Model.of(frame, mark, sample, settings, tuned_by=design.recipe)
    model.extras["busca"] = {"tentativas": search.trials, "metrica": search.metric, "folds": len(built)}
    return Tuning(model, history, best + 1, search.metric, search.minimises, len(built), strategy, search.seed, note)


def tr_ml_nested_cv(
    dados: AnyTable,
    resposta: str = "",
    preditores: Names = "",
    modelo: str = "cart",
    tarefa: str = "auto",
    metrica: str = "auto",
    tentativas: int = 10,
    folds_externos: int | Folds = 5,
    folds: int | Folds = 3,
    amplitude: str = "conservadora",
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str = "",
    seed: int = 42,
    *,
    preparar: bool = False,
    corte: float | str = 0.5,
) -> pd.DataFrame:
    """Tune inside each outer fold and score the winner outside it: `externa` is the honest estimate.

    Either count of folds may be a result of `folds` for this table. Inner ones are cut to each outer fold's training.
    """
    folds_externos = _checked_folds("folds_externos", folds_externos)
    search = Search.checked(modelo, metrica, tentativas, amplitude, seed, corte, untunable="bad_option")
    folds = _checked_folds("folds", folds)
    asked = _asked_design(estrategia, ordem, grupo, folds_externos, folds)
    frame, _, sample, design = _read(dados, resposta, preditores, tarefa, preparar, asked)
    _check_enough_rows(folds, sample)
    search = search.suited_to(sample)

    classes = bool(sample.levels)
    outer = _built(folds_externos, frame, design, sample, Stream(search.seed))
    note = one_class_note(outer, sample.y, classes, design.recipe.estrategia)
    inner_count = len(folds) if isinstance(folds, Folds) else folds
    results = []
    with progress(say("Tentativas × folds"), len(outer) * inner_count * search.trials) as bar:
        for number, (training, validation) in enumerate(outer, 1):
            rows = np.unique(training)  # A bootstrap's copies of one row must not stand on both sides of a fold.
            inner, inner_seed = sample.subset(rows), next_seed(search.seed, number)
            stream = Stream(inner_seed)
            if isinstance(folds, Folds):
                built = _folds_within(folds.split(frame), rows)
            else:
                built = design.subset(rows).folds(inner.y, classes, folds, stream)
            history, best, settings = search.run(inner, built, stream, inner_seed, bar.update)
            score = FoldScoring(sample, (training, validation), search.metric).score(settings)
            results.append((str(number), len(training), len(validation), best + 1, history["media"][best], score))

    table = _nested_table(results, search.metric)
    if search.metric == "r2":
        note = _r2_note(table["externa"].iloc[:-1], sample, outer, design.recipe.estrategia)
    table.attrs = {
        "estrategia": design.recipe.estrategia,
        "preditores": sample.predictors,
        "excluidas": sample.left_out,
    }
    if note:
        table.attrs["nota"] = note
    return table


def _nested_table(results: Sequence[tuple[object, ...]], metric: str) -> pd.DataFrame:
    """A row for each outer fold, and one for their mean."""
    counts, scores = ["n_treino", "n_validacao", "tentativa"], ["interna", "externa"]
    table = pd.DataFrame(results, columns=["fold", *counts, *scores]).astype(dict.fromkeys(counts, "Int64"))
    mean = pd.DataFrame([{"fold": "media", **table[scores].mean(skipna=False)}])
    table = pd.concat([table, mean], ignore_index=True)
    table.insert(4, "metrica", metric)
    return table


def _r2_note(each_r2: pd.Series, sample: Sample, folds: list[Fold], strategy: str) -> str | None:
    if strategy == "temporal":  # The test, too, is scored against the mean of its own period.
        return None
    responses = [sample.y[validation] for _, validation in folds]
    return narrow_folds_note(each_r2.to_numpy(float), responses, say('Use metrica="rmse".'))


def _checked_folds(name: str, folds: object) -> int | Folds:
    return folds if isinstance(folds, Folds) else whole(name, folds, 2)


def _check_enough_rows(folds: int | Folds, sample: Sample) -> None:
    if isinstance(folds, int) and folds > len(sample.y):
        message = say(
            "Não dá para formar {folds} folds com {rows} linhas. Use menos folds.", folds=folds, rows=len(sample.y)
        )
        raise error("bad_folds", message)


def _asked_design(estrategia: str | None, ordem: str, grupo: str, *folds: int | Folds) -> Recipe | None:
    """Folds that were given bring their own design."""
    asked = asked_recipe(estrategia, ordem, grupo)
    given = [own for own in folds if isinstance(own, Folds)]
    if not given:
        return asked
    if asked:
        message = say("Os folds dados já têm a sua estratégia. Tire `estrategia`, `ordem` e `grupo` desta chamada.")
        raise error("bad_option", message)
    return replace(given[0].recipe, pacote=Recipe.pacote)  # Their design, but with the default package.


def _read(
    dados: AnyTable, resposta: str, preditores: Names, tarefa: str, preparar: bool, asked: Recipe | None
) -> tuple[pd.DataFrame, Mark | None, Sample, Design]:
    prepare, frame = flag("preparar", preparar), as_frame(dados)
    mark = check_fit(frame)
    sample = Sample.of(frame, resposta, preditores, tarefa, prepare, folded_by=[asked or inherited_recipe(mark)])
    design = fold_design(asked, frame, mark, typed_columns(frame))
    return frame, mark, replace(sample, design=design), design


def _built(folds: int | Folds, frame: pd.DataFrame, design: Design, sample: Sample, stream: Stream) -> list[Fold]:
    if isinstance(folds, Folds):
        return list(folds.split(frame))
    return design.folds(sample.y, bool(sample.levels), folds, stream)


def _folds_within(folds: Iterable[Fold], rows: np.ndarray) -> list[Fold]:
    """What is left of each fold among the sorted `rows`, as positions in them."""

    def left_of(part: np.ndarray) -> np.ndarray:
        return np.searchsorted(rows, part[np.isin(part, rows)])

    cut = [(left_of(training), left_of(validation)) for training, validation in folds]
    whole_folds = [(training, validation) for training, validation in cut if len(training) and len(validation)]
    if len(whole_folds) < 2:
        message = say(
            "Sobram menos de 2 dos folds dados no treino de um fold externo. "
            "Passe-os em `folds_externos`, e um número em `folds`."
        )
        raise error("bad_folds", message)
    return whole_folds
