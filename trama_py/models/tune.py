"""`tr_ml_tune` and `tr_ml_nested_cv`. The input is checked once; the folds are plain arrays."""

from dataclasses import dataclass

import pandas as pd

from ..arguments import flag, whole
from ..display.progress import progress
from ..display.report import Block, Report
from ..guards.fitting import check_fit
from ..mark.access import typed_columns
from ..mark.facts import Recipe
from ..mark.mark import Mark
from ..rows.stream import Stream
from ..splitting.designs import asked_recipe
from ..splitting.designs.base import Design
from ..splitting.folds import fold_design, inherited_recipe, one_class_note
from ..table.frames import AnyTable, as_frame
from .model import Model
from .predictors import Names
from .sample import Sample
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
        headline = (
            f"Melhor de {len(self.historico)} tentativas: a {self.melhor_tentativa}ª, com {self.metrica} de {mean:.4g} "
            f"em {self.folds} folds ({self.estrategia}). Esse valor é otimista: meça o modelo no teste."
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
    folds: int = 5,
    amplitude: str = "conservadora",
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str = "",
    seed: int = 42,
    *,
    preparar: bool = False,
) -> Tuning:
    """A random search with R's trials and folds. By default the folds follow the split that made the table."""
    search = Search.checked(modelo, metrica, tentativas, folds, amplitude, seed, untunable="not_tunable")
    frame, mark, sample, design = _read(
        dados, resposta, preditores, tarefa, preparar, asked_recipe(estrategia, ordem, grupo)
    )
    search = search.suited_to(sample)
    count, seed = search.folds, search.seed
    stream = Stream(seed)
    built = design.folds(sample.y, bool(sample.levels), count, stream)
    note = one_class_note(built, sample.y, bool(sample.levels))
    with progress("Tentativas × folds", count * search.trials) as bar:
        history, best, settings = search.run(sample, built, stream, seed, bar.update)
    model = Model.of(frame, mark, sample, settings, tuned_by=design.recipe)
    return Tuning(
        model, history, best + 1, search.metric, search.minimises, count, design.recipe.estrategia, seed, note
    )


def tr_ml_nested_cv(
    dados: AnyTable,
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
    *,
    preparar: bool = False,
) -> pd.DataFrame:
    """Tune inside each outer fold and score the winner outside it: `externa` is the honest estimate."""
    folds_externos = whole("folds_externos", folds_externos, 2)
    search = Search.checked(modelo, metrica, tentativas, folds, amplitude, seed, untunable="bad_option")
    _, _, sample, design = _read(dados, resposta, preditores, tarefa, preparar, asked_recipe(estrategia, ordem, grupo))
    search = search.suited_to(sample)
    count, seed = search.folds, search.seed
    classes = bool(sample.levels)
    outer = design.folds(sample.y, classes, folds_externos, Stream(seed))
    note = one_class_note(outer, sample.y, classes)
    rows: list[tuple[object, ...]] = []
    with progress("Tentativas × folds", len(outer) * count * search.trials) as bar:
        for number, (training, validation) in enumerate(outer, 1):
            inner, inner_seed = sample.subset(training), next_seed(seed, number)
            stream = Stream(inner_seed)
            built = design.subset(training).folds(inner.y, classes, count, stream)
            history, best, settings = search.run(inner, built, stream, inner_seed, bar.update)
            score = FoldScoring(sample, (training, validation), search.metric).score(settings)
            rows.append((str(number), len(training), len(validation), best + 1, history["media"][best], score))
    counts = ["n_treino", "n_validacao", "tentativa"]
    result = pd.DataFrame([*rows, ("media", *[None] * 5)], columns=["fold", *counts, "interna", "externa"])
    result = result.astype(dict.fromkeys(counts, "Int64"))
    result.loc[len(rows), ["interna", "externa"]] = result[["interna", "externa"]][:-1].mean(skipna=False)
    result.insert(4, "metrica", search.metric)
    result.attrs = {
        "estrategia": design.recipe.estrategia,
        "preditores": sample.predictors,
        "excluidas": sample.left_out,
    }
    if note:
        result.attrs["nota"] = note
    return result


def _read(
    dados: AnyTable, resposta: str, preditores: Names, tarefa: str, preparar: bool, asked: Recipe | None
) -> tuple[pd.DataFrame, Mark | None, Sample, Design]:
    prepare, frame = flag("preparar", preparar), as_frame(dados)
    mark = check_fit(frame)
    sample = Sample.of(frame, resposta, preditores, tarefa, prepare, folded_by=[asked or inherited_recipe(mark)])
    return frame, mark, sample, fold_design(asked, frame, mark, typed_columns(frame))
