"""Which tests a model may predict: those of its own split, and never rows that it has seen."""

from functools import lru_cache

import numpy as np

from .. import guard_rules as rules
from ..errors import LeakError, SplitMismatchError
from ..language import say, to_say
from ..mark.carrier import SUPERVISED
from ..mark.facts import SplitFacts
from ..mark.mark import TEST, TRAIN, Mark
from ..mark.matching import has_columns, is_proven, leaked_prints, prints_under
from ..mark.units import Period, StableIds
from ..table.frames import Table
from .fitting import THREE_SIDES, check_folds
from .memory import Memory
from .overlap import overlap_of
from .parts import check_part
from .unmarked_fit import rows_in_unit, walks_forward

HALVED_TEST = to_say("Estas linhas parecem vir do teste da divisão {id}, que foi desmarcado e dividido de novo.")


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
        raise SplitMismatchError(_mismatch(memory.mark, mark, other))
    if not walks_forward(memory, table, mark.split):
        _check_unseen(memory, table, mark)
    if len(mark.tested) == 1 and (count := sum(rows_seen(stopped, table, mark) for stopped in memory.stopped)):
        message = to_say(
            "{count} das {rows} linha(s) deste teste (divisão {id}) decidiram quando o treino do modelo parou (early "
            "stopping). Use para isso um lado de validação: tr_ml_split(..., validacao=0.2)."
        )
        raise LeakError(say(message, count=count, rows=len(table), id=mark.divisao))


def _check_unseen(memory: Memory, table: Table, mark: Mark) -> None:
    if count := rows_seen(memory, table, mark):
        message = to_say("O modelo já viu {count} das {rows} linha(s) deste teste (divisão {id}).")
        found = say(message, count=count, rows=len(table), id=mark.divisao)
        raise LeakError(
            " ".join([found, _how_it_saw(memory, mark), say("Ajuste-o só no treino e preveja só o teste.")])
        )
    if mark.split.unit and (count := rows_in_unit(memory, table, mark.split)):
        message = to_say(
            "O modelo foi ajustado numa tabela sem a marca, com {count} linha(s) de teste da divisão {id}."
        )
        way_out = say("Tire-as do ajuste ou, se são de outra população, preveja desmarcar(teste).")
        raise LeakError(" ".join([say(message, count=count, id=mark.divisao), mark.split.unit.explain(), way_out]))


def _how_it_saw(memory: Memory, mark: Mark) -> str:
    if mark.stack:
        return say("Provavelmente linhas de treino foram juntadas ao teste.")
    if not mark.pristine:
        return say(
            "Provavelmente linhas de treino foram juntadas ao teste, ou ele foi ajustado antes da divisão, ou numa "
            "tabela que perdeu a marca."
        )
    if memory.mark:
        return say(
            "Provavelmente elas foram postas no treino depois da divisão, ou já eram cópias antes dela (use "
            "drop_duplicates)."
        )
    return say("Provavelmente ele foi ajustado antes da divisão, ou numa tabela que perdeu a marca.")


def _mismatch(fitted: Mark, test: Mark, other: str) -> str:
    if halves_its_test(fitted, test):
        return f"{say(HALVED_TEST, id=fitted.divisao)} {say(THREE_SIDES)}"
    return say(
        "A tabela tem linhas do teste da divisão {other}, mas o modelo foi ajustado no treino da divisão {own}, que "
        "pode contê-las. Provavelmente a divisão foi refeita com outra seed ou outros dados. Use o treino e o teste de "
        "uma mesma divisão ou, se as linhas são mesmo novas para o modelo, preveja desmarcar(teste).",
        other=other,
        own=fitted.divisao,
    )


def halves_its_test(fitted: Mark, mark: Mark) -> bool:
    """Whether a side of another split seems to be part of the model's own test, as in 70/15/15 made in two steps."""
    divided = mark.splits[0].test_size + (mark.splits[0].train_size or 0)
    return divided == fitted.tested[-1].test_size and not fitted.is_related_to(mark)


def check_supervised_part(memory: Memory, table: Table) -> None:
    """Refuse rows that are new to the model, but whose response an earlier step has seen."""
    if SUPERVISED in table.attrs and (overlap := overlap_of(memory, table)) and overlap.is_mostly_new():
        check_folds(table)


def rows_seen(memory: Memory, table: Table, mark: Mark) -> int:
    """How many of these held-out rows the model was fitted on, beyond the twins that the draw put on both sides."""
    overlap = overlap_of(memory, table)
    if overlap is None:
        return _seen_by_fingerprints(memory, table, mark, matches=0)
    matches = int(overlap.by_value.sum())
    if not matches:
        return 0
    if count := _seen_by_fingerprints(memory, table, mark, matches):
        return count
    return matches if overlap.seen(mark.split) or overlap.holds_sure_rows(mark) else 0


def _seen_by_fingerprints(memory: Memory, table: Table, mark: Mark, matches: int) -> int:
    """`matches` are the rows whose predictors were fitted, and stand in where the table lacks the split's columns."""
    split = mark.split
    if mark.pristine and memory.is_pristine and not rules.twins_are_rare(split.twin_share):
        return 0  # Among many twins the fingerprints prove nothing of tables that met no other, and they are costly.
    leaked, sure = _leaked_into(memory, split)
    if not is_proven(leaked, sure or memory.continuous, table):
        return 0
    return int(np.isin(prints_under(table, split), leaked).sum()) if has_columns(table, split) else matches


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
    if _comes_after(fitted, test) or holds_out_its_ids(fitted, test):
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
    validation = fitted.splits[-1]
    if not validation.is_validation or fitted.papel != TRAIN or fitted.met_validation:
        return False
    our_parents, their_parents = ([split.identity for split in mark.splits[:-1]] for mark in (fitted, test))
    divided_rows = test.split.test_size + (test.split.train_size or 0)
    return our_parents == their_parents and divided_rows <= validation.test_size


def _comes_after(fitted: Mark, test: Mark) -> bool:
    """Whether the test's period, margin included, begins after all that the model was fitted on."""
    later = test.split.unit
    if fitted.pooled or not isinstance(later, Period):
        return False
    name = later.names[0]
    if fitted.kinds.get(name) != test.kinds.get(name):
        return False
    for own in (split.unit for split in fitted.tested):
        if isinstance(own, Period) and own.names == later.names:
            # Rows from outside may have come right up to the model's own held-out period.
            last = np.nextafter(float(own.start - own.margin), -np.inf) if fitted.mixed else own.ends[1]
            if not later.reaches(np.asarray(last)):
                return True
    return False
