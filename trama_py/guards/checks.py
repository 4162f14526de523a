"""The three checks behind every block: fit, predict and evaluate. They refuse on evidence, never on coincidence."""

from functools import lru_cache

import numpy as np

from ..errors import LeakError, SplitMismatchError, TrainEvalError, warn
from ..mark.carrier import LEARNT, current_mark
from ..mark.facts import SplitFacts
from ..mark.mark import TEST, TRAIN, Mark
from ..mark.matching import has_columns, is_proven, leaked_prints, prints_under
from ..mark.stacks import TEST_ROW, row_roles
from ..rows.hashes import row_hashes, run_lengths
from ..table.frames import Table, columns_of
from .memory import Memory
from .overlap import overlap_of

NOTE = "Avaliação no treino é otimista"
_FINAL_FIT = "Use só o treino. Para um ajuste final com todas as linhas, depois de avaliar, use desmarcar(tabela)."


def check_fit(table: object, action: str = "ajustar um modelo") -> Mark | None:
    """Refuse a table that holds test rows. Returns its mark."""
    mark = current_mark(table)
    if mark is None or not isinstance(table, Table):
        return None
    if mark.stack:
        raise LeakError(
            f"Não é possível {action}: a tabela tem {_test_rows(table, mark)} linha(s) de teste da divisão "
            f"{mark.divisao}, que entraram quando o teste foi empilhado (concat, rbind) com outras linhas. {_FINAL_FIT}"
        )
    if mark.papel == TEST:
        how = "é o teste (ou foi juntada a ele, por merge)" if mark.mixed else "é o teste"
        raise LeakError(
            f"Não é possível {action}: a tabela, de {len(table)} linha(s), {how} da divisão {mark.divisao}. "
            f"{_FINAL_FIT}"
        )
    for split in mark.tested:
        if _may_hold_more(table, mark, split):
            prints = prints_under(table, split)
            leaked, sure = leaked_prints(np.sort(prints), split, by_counts=mark.mixed)
            if is_proven(leaked, sure, table):
                count = split.rows.n_test[np.isin(split.rows.prints, leaked)].sum()
                raise LeakError(
                    f"Não é possível {action}: {count} linha(s) da tabela são do teste da divisão {split.id}. "
                    f"Provavelmente foram acrescentadas ao treino sem a marca. {_FINAL_FIT}"
                )
    return mark


def check_split(table: Table) -> Mark | None:
    """The fit check, and that no transformer has already learnt from the rows that would become the test."""
    mark = check_fit(table, "dividir de novo")
    if LEARNT in table.attrs:
        raise LeakError(
            f"Não é possível dividir: as {len(table)} linha(s) foram transformadas por {table.attrs[LEARNT]}, que foi "
            "ajustado nelas mesmas, e assim o teste já teria influído no treino. Divida primeiro, ajuste a "
            "transformação só no treino e aplique-a aos dois lados."
        )
    return mark


def check_predict(memory: Memory, table: Table, mark: Mark | None) -> None:
    """Refuse a test that belongs to another split, or that the model has seen."""
    if mark is None or mark.papel != TEST:
        return
    fitted = memory.mark
    if fitted and not {mark.split.identity, *mark.pooled} <= fitted.identities:
        raise SplitMismatchError(
            f"As {len(table)} linha(s) são do teste da divisão {mark.divisao}, mas o modelo foi ajustado no treino da "
            f"divisão {fitted.divisao}, que pode contê-las. Provavelmente a divisão foi refeita com outra seed ou "
            "outros dados. Use o treino e o teste de uma mesma divisão."
        )
    if fitted and not fitted.mixed and not mark.mixed:
        return
    count = _test_rows_seen(memory, table, mark.split)
    if count:
        how = (
            "linhas de treino foram juntadas ao teste"
            if mark.stack
            else "ele foi ajustado antes da divisão, ou numa tabela que perdeu a marca"
        )
        raise LeakError(
            f"O modelo já viu {count} das {len(table)} linha(s) deste teste (divisão {mark.divisao}). Provavelmente "
            f"{how}. Ajuste-o só no treino e preveja só o teste."
        )


def check_evaluate(memory: Memory | None, table: Table, mark: Mark | None, allow_training: bool) -> str | None:
    """Refuse to score training rows. Returns the note, already warned, if the score is optimistic."""
    rows = len(table)
    if mark is None:
        overlap = overlap_of(memory, table)
        if not overlap or not overlap.seen() or overlap.may_be_twins():
            return None
        reason = f"o modelo viu {overlap.by_value.sum()} das {rows} linha(s) avaliadas"
    else:
        if mark.stack:
            reason = (
                f"a tabela tem {rows} linha(s), e o teste da divisão {mark.divisao} tem {mark.split.test_size}: "
                "ele foi empilhado (concat, rbind) com linhas de fora ou consigo mesmo"
            )
        elif mark.papel == TRAIN and not is_unseen_fold(memory, table, mark):
            reason = f"as {rows} linha(s) vêm do treino da divisão {mark.divisao}, que ajusta o modelo"
        else:
            return None
        if not allow_training:
            raise TrainEvalError(
                f"Avaliação recusada: {reason}. Avalie só o teste ou, para medir o ajuste ao treino, passe "
                "permitir_treino=True."
            )
    note = f"{NOTE}: {reason}. Relate o desempenho no teste."
    warn(note)
    return note


def is_unseen_fold(memory: Memory | None, table: Table, mark: Mark) -> bool:
    """Whether these training rows are a fold that the model was fitted without."""
    if memory is None:
        return mark.unseen
    fitted, side = memory.mark, mark.side_size
    if fitted and not fitted.identities & mark.identities:
        return False
    # Row counts say something only while no step has added rows.
    countable = side and not mark.grown and not (fitted and fitted.grown)
    if countable and len(table) == side:
        return False
    overlap = overlap_of(memory, table)
    if overlap is None:
        return not countable or memory.rows + len(table) <= (side or 0)
    if countable and memory.rows == side and overlap.by_value.all():
        return False
    return not (overlap.by_label.all() or overlap.holds_every_fitted_row() or overlap.seen(mark.split))


def _test_rows(table: Table, mark: Mark) -> str:
    roles = row_roles(mark, len(table))
    return f"até {min(len(table), mark.split.test_size)}" if roles is None else str((roles == TEST_ROW).sum())


def _may_hold_more(table: Table, mark: Mark, split: SplitFacts) -> bool:
    """Whether the table has enough rows to be the training side and more. If not, no fingerprint is needed."""
    if split.train_size is None or split.train_distinct is None:
        return mark.mixed and mark.grown and has_columns(table, split)
    if len(table) <= (split.train_distinct if mark.mixed else split.train_size) or not has_columns(table, split):
        return False
    if mark.mixed and len(table) >= split.train_size + split.test_size:
        return True
    hashes = row_hashes(columns_of(table, split.kinds, split.kinds).values(), len(table))
    return len(run_lengths(np.sort(hashes))) > split.train_distinct


@lru_cache(maxsize=2)  # Predicting row by row asks the same question each time.
def _leaked_into(memory: Memory, split: SplitFacts) -> tuple[np.ndarray, bool]:
    comparable = memory.print_names == list(split.kinds) and split.packed
    return leaked_prints(memory.prints, split) if comparable else (np.empty(0, np.uint64), False)


def _test_rows_seen(memory: Memory, table: Table, split: SplitFacts) -> int:
    leaked, sure = _leaked_into(memory, split)
    proven = is_proven(leaked, sure, table)
    if proven and has_columns(table, split) and (count := np.isin(prints_under(table, split), leaked).sum()):
        return int(count)
    overlap = overlap_of(memory, table)
    if overlap and ((proven and not has_columns(table, split)) or overlap.seen(split)):
        return int(overlap.by_value.sum())
    return 0
