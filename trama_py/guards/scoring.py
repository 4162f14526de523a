"""Which rows may be scored, and when a score is optimistic."""

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..errors import TrainEvalError, warn
from ..language import say, to_say
from ..leaks import leak_note
from ..mark.access import marked
from ..mark.carrier import OPTIMISTIC
from ..mark.mark import TEST, TRAIN, VALIDATION, Mark
from ..mark.matching import has_columns, prints_under
from ..table.frames import Table, names_of
from .fitting import THREE_SIDES
from .memory import Memory
from .overlap import overlap_of
from .parts import fault_of_part, note_on_part
from .predicting import HALVED_TEST, halves_its_test, holds_out_its_ids, rows_seen
from .unmarked_fit import rows_in_unit, walks_forward

_REPORT_THE_TEST = to_say("Relate o desempenho no teste.")


def check_evaluate(memory: Memory | None, table: Table, mark: Mark | None, allow_training: bool) -> str | None:
    """Refuse to score training rows. Returns the note, already warned, if the score is optimistic.

    With no `memory`, a table of predictions says for itself what `with_verdict` found.
    """
    note = table.attrs.get(OPTIMISTIC)
    if memory:
        mark, note = _verdict(memory, table, mark)
    if mark:
        note = _note_on_side(memory, table, mark, allow_training) or note
    if mark and mark.papel != TRAIN and mark.leaks:
        used = memory.kinds if memory and memory.kinds else names_of(table)
        note = " ".join(filter(None, [note, leak_note(mark.leaks, used)]))
    if note:
        warn(note)
    return note or None


def _note_on_side(memory: Memory | None, table: Table, mark: Mark, allow_training: bool) -> str:
    """Why the mark makes a score optimistic. Training rows are refused, unless `allow_training`."""
    if not _may_be_scored(mark):
        reason = _why_not(mark, len(table), memory.mark if memory else None)
        if not allow_training:
            raise TrainEvalError(" ".join([say("Avaliação recusada."), reason, *_ways_out(mark)]))
        return " ".join([say("Avaliação no treino é otimista."), reason, say(_REPORT_THE_TEST)])
    if memory and allow_training and (fault := fault_of_part(memory, table, mark)):
        return note_on_part(fault)
    if not _holds_copies(mark):
        return ""
    return say(
        "Avaliação otimista: {copies} das {rows} linhas deste lado são cópias de linhas do treino, feitas antes da "
        "divisão. Remova-as com dados.drop_duplicates() e divida de novo.",
        copies=mark.split.copies,
        rows=mark.split.test_size,
    )


def with_verdict(predictions: pd.DataFrame, memory: Memory, table: Table, mark: Mark | None) -> pd.DataFrame:
    """The predictions of `table`, carrying what a later score must know of the model that made them."""
    judged, note = _verdict(memory, table, mark)
    if judged and judged.leaks and not leak_note(judged.leaks, memory.kinds):
        result = marked(predictions, judged.without_leaks())  # The table has columns that the model did not use.
    else:
        result = predictions if judged == mark else marked(predictions, judged)
    result.attrs.pop(OPTIMISTIC, None)  # An earlier model's.
    if note:
        result.attrs[OPTIMISTIC] = note
    return result


def _verdict(memory: Memory, table: Table, mark: Mark | None) -> tuple[Mark | None, str]:
    """The mark, which now says whether the model was fitted without these rows, and the note on their score."""
    if mark is None:
        return None, _note_on_rows(memory, table, None)
    if not mark.stack and (mark.papel != TEST or mark.split.copies):
        mark = mark.predicted(_IS_UNSEEN[mark.papel](memory, table, mark))
    return mark, _note_on_rows(memory, table, mark) if _may_be_scored(mark) else ""


def _note_on_rows(memory: Memory, table: Table, mark: Mark | None) -> str:
    """Why the model's memory makes a score optimistic."""
    # `check_predict` already looked for seen rows in a test with no twins.
    was_checked = mark is not None and mark.papel == TEST and not mark.split.twin_share
    overlap = None if was_checked else overlap_of(memory, table)
    if overlap and overlap.seen_unmarked():
        message = to_say("Avaliação no treino é otimista: o modelo viu {count} das {rows} linha(s) avaliadas.")
        return f"{say(message, count=overlap.by_value.sum(), rows=len(table))} {say(_REPORT_THE_TEST)}"
    if any(_stopped_on(stopped, table, mark) for stopped in memory.stopped):
        found = say("Avaliação otimista: estas linhas decidiram quando o treino do modelo parou (early stopping).")
        return f"{found} {say(_REPORT_THE_TEST)}"
    return ""


def _may_be_scored(mark: Mark) -> bool:
    return not mark.stack and (mark.papel != TRAIN or mark.unseen)


def _holds_copies(mark: Mark) -> bool:
    """A test whose copies were dropped since the split is `unseen`."""
    return bool(mark.split.copies) and (mark.papel == VALIDATION or (mark.papel == TEST and not mark.unseen))


def _why_not(mark: Mark, rows: int, fitted: Mark | None) -> str:
    if mark.stack:
        message = to_say(
            "A tabela tem {rows} linha(s), e o teste da divisão {id} tem {test}: ele foi empilhado (concat, rbind) com "
            "linhas de fora ou consigo mesmo."
        )
        return say(message, rows=rows, id=mark.divisao, test=mark.tested[-1].test_size)
    if fitted and halves_its_test(fitted, mark):
        return f"{say(HALVED_TEST, id=fitted.divisao)} {say(THREE_SIDES)}"
    return say("As {rows} linha(s) vêm do treino da divisão {id}.", rows=rows, id=mark.divisao)


def _ways_out(mark: Mark) -> list[str]:
    ways = [say("Avalie só o teste ou, para medir o ajuste ao treino, passe permitir_treino=True.")]
    if mark.stack:
        ways.append(say("Linhas de fora se avaliam à parte."))
    return ways


def _is_unseen_fold(memory: Memory, table: Table, mark: Mark) -> bool:
    """Whether these training rows are a fold that the model was fitted without."""
    fitted = memory.mark
    if fitted and not fitted.is_related_to(mark):
        return False
    if fitted and fitted.papel == VALIDATION:  # It calibrates a model that the training side made.
        return False
    # Row counts say something only while no step has added rows.
    side_size = None if mark.grown or memory.has_grown else mark.side_size
    if len(table) == side_size:
        return False
    overlap = overlap_of(memory, table)
    if overlap is None:
        return not side_size or memory.rows + len(table) <= side_size
    if memory.rows == side_size and overlap.by_value.all():
        return False
    return not (overlap.by_label.all() or overlap.holds_every_fitted_row() or overlap.seen(mark.split))


def _is_unseen_validation(memory: Memory, table: Table, mark: Mark) -> bool:
    if memory.mark and _had_the_validation_side(memory.mark, memory.rows, mark, len(table)):
        return False
    if walks_forward(memory, table, mark.split):
        return True
    return not rows_seen(memory, table, mark) and not rows_in_unit(memory, table, mark.split)


def _had_the_validation_side(fitted: Mark, fitted_rows: int, mark: Mark, rows: int) -> bool:
    """Whether the marks and the row counts alone leave that possible."""
    parent = mark.tested[-1]
    is_related = parent.identity in fitted.identities or holds_out_its_ids(fitted, mark)
    if fitted.met_validation or not is_related:
        return True
    if fitted.papel == VALIDATION and not fitted.grown and fitted_rows + rows > mark.split.test_size:
        return True
    if fitted.splits[-1].identity != parent.identity:
        return False
    # Training and validation were put together, and perhaps filtered.
    is_beyond_training = fitted.pristine and fitted_rows > (mark.split.train_size or fitted_rows)
    return is_beyond_training or fitted_rows == parent.train_size


def _lost_its_copies(memory: Memory, table: Table, mark: Mark) -> bool:
    """The copies that were made before the split may have been dropped since, from either side."""
    overlap = overlap_of(memory, table)
    if overlap is None:
        return False
    copies = overlap.by_value
    prints, _, n_train = mark.split.rows
    own = prints_under(table, mark.split) if has_columns(table, mark.split) else prints[:0]
    if np.isin(own, prints).any():  # Few predictors coincide where whole rows do not.
        copies = copies & np.isin(own, prints[n_train > 0])
    return not rules.copies_matter(int(copies.sum()), len(table))


_IS_UNSEEN = {TRAIN: _is_unseen_fold, VALIDATION: _is_unseen_validation, TEST: _lost_its_copies}


def _stopped_on(stopped: Memory, table: Table, mark: Mark | None) -> bool:
    overlap, own = overlap_of(stopped, table), stopped.mark
    if own and mark and mark.papel != TRAIN:
        same_side = (own.papel, own.split.identity) == (mark.papel, mark.split.identity)
        return same_side and (overlap is None or not overlap.is_mostly_new() or overlap.holds_every_fitted_row())
    return overlap is not None and not overlap.is_mostly_new()
