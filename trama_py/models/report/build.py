"""`relatorio`: from the user's models and test to the report's tables."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...arguments import is_blank
from ...errors import TrainEvalError, error, listed, shown
from ...guards.looks import note_on_looks
from ...language import say, say_count
from ...mark.access import typed_columns
from ...mark.carrier import current_mark
from ...table.frames import AnyTable, as_frame, find_column
from ...table.levels import as_classes
from ..model import Model
from ..predict import confidence_level, usable
from ..protected import Protected
from ..scoring.scored import Scored, check_no_positive, positive_level, with_levels
from ..scoring.units import Units
from .answers import REFERENCE, Answers, Reference
from .figures import figures_by_model
from .result import StudyReport
from .study import Study
from .tables import Part, calibration_table, differences_table, metrics_table

if TYPE_CHECKING:
    from ...estimators.wrapper import Protegido

_FEWEST_ROWS = 20
_MOST_SUBGROUPS = 50
_MOST_UNITS = 20_000  # Past it units are pooled, which moves a margin by about 0.5%.


def relatorio(
    modelos: "Model | Protegido | Mapping[str, Model | Protegido]",
    teste: AnyTable,
    *,
    positiva: str | float = "",
    por: str = "",
    confianca: float = 0.95,
) -> StudyReport:
    """Score a model, or a dict of named ones, on the test: against no model, against each other, and by subgroup.

    Every interval follows the split's unit. `por` names the column of the subgroups.
    """
    confidence = confidence_level(confianca)
    models = _named_models(modelos)
    test = as_frame(teste, "teste", family="models")
    mark, subgroups = current_mark(test), _subgroups(test, por)
    scored = {name: _scored(model, test) for name, model in models.items()}
    first = next(iter(scored.values()))
    real, levels = _real_values(list(scored.values()))
    if levels is None:
        check_no_positive(positiva)
    positive = positive_level(positiva, levels or [])

    answers = {name: Answers.of(own, levels) for name, own in scored.items()}
    complete = np.logical_and.reduce([own.complete_rows("previsto") for own in scored.values()])
    reference = Reference.learnt(models.values(), levels, real[complete], mark)
    if reference:
        answers[REFERENCE] = reference.answers(len(test))

    def score(subgroup: str | None, rows: np.ndarray) -> Part:
        units = _units(first, rows)
        of_rows = {name: own.take(rows) for name, own in answers.items()}
        by_model = figures_by_model(real[rows], of_rows, len(levels or ()), positive, units, confidence)
        return Part(subgroup, int(rows.sum()), units, by_model)

    whole = score(None, complete)
    parts = [whole, *(score(label, rows & complete) for label, rows in subgroups.items() if rows[complete].any())]
    metrics, differences = metrics_table(parts), differences_table(whole.by_model, confidence)
    study = Study(
        models=models,
        test=test,
        rows=whole.rows,
        recipe=first.recipe,
        levels=levels,
        positive=positive,
        reference=reference,
        confidence=confidence,
        subgroups_by=por if subgroups else "",
        units=whole.units,
        has_intervals=bool(metrics["li"].notna().any()),
        has_tests=bool(differences["p_valor"].notna().any()),
    )
    calibration = calibration_table(real[complete], {name: answers[name].take(complete) for name in models}, study)
    notes = [own.optimism for own in scored.values()]
    notes += [note_on_looks(mark), *_notes_on_rows(study, complete, subgroups), *_notes_on_intervals(parts, por)]
    return StudyReport(metrics, differences, calibration, tuple(filter(None, dict.fromkeys(notes))), study)


def _named_models(modelos: object) -> dict[str, Model | Protected]:
    given = modelos if isinstance(modelos, Mapping) else {"modelo": modelos}
    if isinstance(modelos, list | tuple) or not given or REFERENCE in given:
        message = say('Dê nome aos modelos, que não seja "referência": relatorio({{"a": um, "b": outro}}, teste).')
        raise error("bad_option", message, "models")
    models = {str(name): usable(model, unnamed_response="") for name, model in given.items()}
    if any(not model.resposta for model in models.values()):
        message = say("O y deste modelo não tinha nome. Ajuste-o com .fit(treino[colunas], treino[resposta]).")
        raise error("not_a_fit", message, "models")
    if len({(model.resposta, bool(model.niveis)) for model in models.values()}) > 1:
        message = say("Os modelos devem prever a mesma resposta, todos como classes ou todos como número.")
        raise error("not_applicable", message, "models")
    return models


def _subgroups(test: pd.DataFrame, por: object) -> dict[str, np.ndarray]:
    if is_blank(por):
        return {}
    columns = typed_columns(test)
    name = find_column("por", por, columns, "models")
    codes, labels = as_classes(columns[name], numbers_by_value=True)
    present = np.unique(codes[codes >= 0])
    if not 1 <= len(present) <= _MOST_SUBGROUPS:
        message = say(
            "`por` pede uma coluna com 1 a {most} valores. Para faixas, use pandas.cut.", most=_MOST_SUBGROUPS
        )
        raise error("bad_option", message, "models")
    return {labels[code]: codes == code for code in present}


def _scored(model: Model | Protected, test: pd.DataFrame) -> Scored:
    try:
        return Scored.of_table(model, test, model.resposta, allow_training=False)
    except TrainEvalError:
        message = say(
            "Relatório recusado: a tabela tem linhas do treino, ou de fora do teste. Passe só o teste. Para medir o "
            "ajuste ao treino, use tr_models_evaluate com permitir_treino=True."
        )
        raise TrainEvalError(message) from None


def _real_values(scored: list[Scored]) -> tuple[np.ndarray, list[str] | None]:
    """Numbers, or positions in the levels: those of the models, and then any others of the test."""
    known = [level for own in scored if own.model for level in own.model.niveis or ()]
    if known:
        classes = [own.classes() for own in scored]  # Each refuses a response that is not coded as in its fit.
        return with_levels(*classes[0], known)
    name = scored[0].response
    column = scored[0].columns[name]
    if column.kind != "number" or np.isinf(column.numbers()).any():
        message = say("O modelo prevê um número, e {name} deve ter só números finitos no teste.", name=shown(name))
        raise error("not_applicable", message, "models")
    return column.numbers(), None


def _units(scored: Scored, rows: np.ndarray) -> Units:
    count = int(np.count_nonzero(rows))
    units = scored.units(rows)
    if count < _FEWEST_ROWS:
        return Units.too_few(say_count("{count:,} linha", "{count:,} linhas", count), _FEWEST_ROWS)
    return units.pooled(count, _MOST_UNITS)


def _notes_on_rows(study: Study, complete: np.ndarray, subgroups: dict[str, np.ndarray]) -> Iterator[str]:
    known = {level for model in study.models.values() for level in model.niveis or ()}
    if new := [level for level in study.levels or () if level not in known]:
        yield say("O teste tem classes que os modelos não viram, e que contam como erro: {new}.", new=listed(new))
    if left_out := np.count_nonzero(~complete):
        yield say("Linhas sem a resposta ou sem previsão, que ficaram de fora: {count:,}.", count=left_out)
    in_subgroups = sum(np.count_nonzero(rows & complete) for rows in subgroups.values())
    if subgroups and in_subgroups < study.rows:
        outside = study.rows - in_subgroups
        yield say("Linhas sem valor em `por`, que não estão em nenhum subgrupo: {count:,}.", count=outside)


def _notes_on_intervals(parts: list[Part], por: str) -> Iterator[str]:
    for part in parts:
        prefix = "" if part.subgroup is None else f"{por} = {part.subgroup}: "
        for figures in part.by_model.values():
            yield from (prefix + estimate.note for estimate in figures.values() if estimate.note)
