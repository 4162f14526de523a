"""Which tests a model may predict: those of its own split, and never rows that it has seen."""

from functools import lru_cache

import numpy as np

from .. import guard_rules as rules
from ..errors import LeakError, SplitMismatchError
from ..mark.carrier import SUPERVISED
from ..mark.facts import SplitFacts
from ..mark.following import unit_columns
from ..mark.mark import TEST, TRAIN, Mark
from ..mark.matching import has_columns, in_unit, is_proven, leaked_prints, prints_under, with_index_as_columns
from ..mark.units import Period, StableIds
from ..table.frames import Table, columns_of
from .fitting import check_folds
from .memory import Memory
from .overlap import overlap_of
from .parts import check_part


def check_predict(memory: Memory, table: Table, mark: Mark | None, allow_training: bool = False) -> None:
    """Refuse a test that belongs to another split or that the model has seen, and a fold that leaks.

    `allow_training` lets such a fold pass, and `check_evaluate` then gives its score a note.
    """
    check_supervised_part(memory, table)
    if mark is None or mark.papel != TEST:
        if not allow_training:
            check_part(memory, table, mark)
        return
    if memory.mark and (other := _other_split(memory.mark, mark)):
        raise SplitMismatchError(
            f"As {len(table)} linha(s) {'incluem o' if mark.pooled else 'são do'} teste da divisão {other}, mas o "
            f"modelo foi ajustado no treino da divisão {memory.mark.divisao}, que pode contê-las. Provavelmente a "
            "divisão foi refeita com outra seed ou outros dados. Use o treino e o teste de uma mesma divisão ou, se "
            "as linhas são mesmo novas para o modelo, preveja desmarcar(teste)."
        )
    is_later = walks_forward(memory, table, mark)
    if not is_later and (count := rows_seen(memory, table, mark)):
        how = "ele foi ajustado antes da divisão, ou numa tabela que perdeu a marca"
        if not mark.pristine:
            how = "linhas de treino foram juntadas ao teste" + f", ou {how}" * (not mark.stack)
        elif memory.mark:
            how = "elas foram postas no treino depois da divisão, ou já eram cópias antes dela (use drop_duplicates)"
        raise LeakError(
            f"O modelo já viu {count} das {len(table)} linha(s) deste teste (divisão {mark.divisao}). Provavelmente "
            f"{how}. Ajuste-o só no treino e preveja só o teste."
        )
    if not is_later and (unit := mark.split.unit) and (count := rows_in_unit(memory, mark.split)):
        raise LeakError(
            f"O modelo foi ajustado numa tabela sem a marca, com {count} linha(s) que caem {unit.describe()} (divisão "
            f"{mark.divisao}). Tire-as do ajuste ou, se são de outra população, preveja desmarcar(teste)."
        )
    if len(mark.tested) == 1 and (count := sum(rows_seen(stopped, table, mark) for stopped in memory.stopped)):
        raise LeakError(
            f"{count} das {len(table)} linha(s) deste teste (divisão {mark.divisao}) decidiram quando o treino do "
            "modelo parou (early stopping). Use para isso um lado de validação: tr_ml_split(..., validacao=0.2)."
        )


def check_supervised_part(memory: Memory, table: Table) -> None:
    """Refuse rows that are new to the model, but whose response an earlier step has seen."""
    if SUPERVISED in table.attrs and (overlap := overlap_of(memory, table)) and overlap.is_mostly_new():
        check_folds(table)


def rows_seen(memory: Memory, table: Table, mark: Mark) -> int:
    """How many of these held-out rows the model was fitted on, beyond the twins that the draw put on both sides."""
    split, overlap = mark.split, overlap_of(memory, table)
    if overlap and not overlap.by_value.any():
        return 0
    pristine = mark.pristine and memory.mark is not None and memory.mark.pristine
    # Among many twins the fingerprints prove nothing of a table that met no other, and they are costly.
    if not pristine or rules.twins_are_rare(split.twin_share):
        leaked, sure = _leaked_into(memory, split)
        if is_proven(leaked, sure or memory.continuous, table):
            if not has_columns(table, split):
                return int(overlap.by_value.sum()) if overlap else 0
            if count := np.isin(prints_under(table, split), leaked).sum():
                return int(count)
    if overlap and (overlap.seen(split) or overlap.holds_sure_rows(mark)):
        return int(overlap.by_value.sum())
    return 0


def walks_forward(memory: Memory, table: Table, mark: Mark) -> bool:
    """Whether the model was refitted on unmarked rows of the held-out period, all before these and their margin."""
    period = mark.split.unit
    if not isinstance(period, Period) or not rows_in_unit(memory, mark.split):
        return False
    columns = unit_columns(table)
    if not columns or not len(table):
        return False
    return not period.is_shared(_last_fitted(memory, mark.split), period.places(columns))


@lru_cache(maxsize=2)
def _last_fitted(memory: Memory, split: SplitFacts) -> np.ndarray:
    assert memory.unmarked is not None and split.unit
    table = with_index_as_columns(memory.unmarked, split.unit.names)
    return split.unit.condensed(split.unit.places(columns_of(table, split.unit.names, split.kinds)))


@lru_cache(maxsize=2)  # Predicting row by row asks the same question each time.
def rows_in_unit(memory: Memory, split: SplitFacts) -> int:
    """How many fitted rows fall in what the split holds out, where no mark was there to stop the fit."""
    return 0 if memory.unmarked is None else int(in_unit(memory.unmarked, split).sum())


@lru_cache(maxsize=2)
def _leaked_into(memory: Memory, split: SplitFacts) -> tuple[np.ndarray, bool]:
    if memory.print_names != list(split.kinds) or not split.packed:
        return np.empty(0, np.uint64), False
    return leaked_prints(memory.prints, split, by_counts=memory.mark is None or memory.mark.mixed)


def _other_split(fitted: Mark, test: Mark) -> str:
    """The id of a split that the test is of and the model is not; empty if there is none."""
    if others := set(test.pooled) - fitted.identities:
        return min(others)
    # A side that has been through R keeps its id, but nothing of a gap.
    same = test.split.identity in fitted.identities or any(test.divisao == split.id for split in fitted.tested)
    if same or _divides_validation(fitted, test):
        return ""
    if _comes_after(fitted, test.split) or holds_out_its_ids(fitted, test):
        return ""
    return test.divisao


def holds_out_its_ids(fitted: Mark, test: Mark) -> bool:
    """Whether the test is of a stable split, and the model's own split held out all of its ids too."""
    if fitted.pooled:
        return False
    # A fit on the training side may have met the validation side's ids, but never the test's.
    kept_out = fitted.splits if fitted.papel == TRAIN and not fitted.met_validation else fitted.tested
    units = [split.unit for split in kept_out]
    return any(isinstance(unit, StableIds) and unit.holds_all_of(test.split.unit) for unit in units)


def _divides_validation(fitted: Mark, test: Mark) -> bool:
    """Whether the test's split may be of the model's validation side. The model's memory then has the last word."""
    own, divided = fitted.splits[-1], test.split.test_size + (test.split.train_size or 0)
    beside = own.is_validation and fitted.papel == TRAIN and not fitted.met_validation
    ours, theirs = ([split.identity for split in mark.splits[:-1]] for mark in (fitted, test))
    return beside and ours == theirs and divided <= own.test_size


def _comes_after(fitted: Mark, test: SplitFacts) -> bool:
    """Whether the test's period, margin included, begins after all that the model was fitted on."""
    later = test.unit
    for split in () if fitted.pooled else fitted.tested:
        own = split.unit
        if isinstance(own, Period) and isinstance(later, Period) and own.names == later.names:
            # Rows from outside may have come right up to the model's own held-out period.
            last = np.nextafter(float(own.start - own.margin), -np.inf) if fitted.mixed else own.ends[1]
            if fitted.kinds.get(own.names[0]) == test.kinds.get(own.names[0]) and not later.reaches(np.asarray(last)):
                return True
    return False
