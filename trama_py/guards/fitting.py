"""What a fit may be given. Like every guard, these refuse on evidence, never on coincidence."""

import numpy as np

from ..errors import LeakError
from ..language import say
from ..mark.carrier import LEARNT, SUPERVISED, Carried, current_mark
from ..mark.facts import SplitFacts
from ..mark.mark import TEST, Mark
from ..mark.matching import has_columns, in_unit, is_proven, leaked_prints, prints_under
from ..mark.stacks import TEST_ROW, row_roles
from ..rows.hashes import row_hashes, run_lengths
from ..table.frames import Table, columns_of

_FINAL_FIT = "Use só o treino. Para um ajuste final com todas as linhas, depois de avaliar, use desmarcar(tabela)."
_STOPPING = "Pare o treino com um lado de validação: tr_ml_split(..., validacao=0.2), ou divida o treino de novo."


def exigir_treino(tabela: Carried) -> Carried:
    """Refuse a table that holds test rows, or else return it: the fit check, for what `proteger` cannot wrap."""
    for table in tabela if isinstance(tabela, tuple) else [tabela]:  # As in `X, y = exigir_treino((X, y))`.
        check_fit(table)
    return tabela


def check_fit(table: object, action: str = "ajustar um modelo", way_out: str = _FINAL_FIT) -> Mark | None:
    """Refuse a table that holds test rows. Returns its mark."""
    check_readable(table)
    mark = current_mark(table)
    if mark and isinstance(table, Table) and (reason := _test_rows_in(table, mark)):
        raise LeakError(f"Não é possível {action}: {reason}. {way_out}")
    return mark


def check_readable(value: object) -> None:
    """Refuse a booster's own container, such as a Pool or a DMatrix, which hides its rows."""
    if hasattr(type(value), "get_label"):
        raise LeakError(
            say(
                "Não dá para conferir se há linhas de teste dentro de um {container}. Passe as próprias tabelas: "
                "fit(X, y, eval_set=[(X_validacao, y_validacao)]), com cat_features= e sample_weight= se precisar. "
                "Fora de proteger, confira antes de montar: {container}(exigir_treino(X), y).",
                container=type(value).__name__,
            )
        )


def check_stopping(table: object) -> Mark | None:
    """The fit check for a table that decides when training stops, which the test of an inner split may do."""
    mark = current_mark(table)
    if mark and mark.papel == TEST and not mark.stack and len(mark.tested) > 1:
        return mark
    return check_fit(table, "usar essa tabela para parar o treino (early stopping)", _STOPPING)


def check_split(table: Table) -> Mark | None:
    """The fit check, and that no transformer has already learnt from the rows that would become the test."""
    mark = check_fit(table, "dividir de novo")
    if step := table.attrs.get(LEARNT) or table.attrs.get(SUPERVISED):
        raise LeakError(
            f"Não é possível dividir: as {len(table)} linha(s) foram transformadas por {step}, que foi "
            "ajustado nelas mesmas, e assim o teste já teria influído no treino. Divida primeiro, ajuste a "
            "transformação só no treino e aplique-a aos dois lados."
        )
    return mark


def check_folds(table: object) -> None:
    """Refuse to hold out rows whose response an earlier step has already seen."""
    if isinstance(table, Table) and (step := table.attrs.get(SUPERVISED)):
        raise LeakError(
            f"Não é possível validar nestas linhas: elas saíram de {step}, que aprendeu com a resposta delas mesmas, "
            "e a medida sairia otimista. Ponha esse passo num pipeline, que o ajusta de novo em cada fold: "
            f"proteger(make_pipeline({step}(...), modelo))."
        )


def _test_rows_in(table: Table, mark: Mark) -> str:
    """Why the table holds test rows; empty if nothing shows that it does."""
    if mark.stack:
        roles = row_roles(mark, len(table))
        count = f"até {min(len(table), mark.split.test_size)}" if roles is None else (roles == TEST_ROW).sum()
        units = "".join(f", ou linhas de fora que caem {split.unit.describe()}" for split in mark.tested if split.unit)
        return (
            f"a tabela tem {count} linha(s) de teste da divisão {mark.divisao}, que entraram quando o teste foi "
            f"empilhado (concat, rbind) com outras linhas{units}"
        )
    if mark.papel == TEST:
        how = "é o teste (ou foi juntada a ele, por merge)" if mark.mixed else "é o teste"
        return f"a tabela, de {len(table)} linha(s), {how} da divisão {mark.divisao}"
    for split in mark.tested:
        if _may_hold_more(table, mark, split):
            leaked, sure = leaked_prints(np.sort(prints_under(table, split)), split, by_counts=mark.mixed)
            if is_proven(leaked, sure, table):
                return (
                    f"{split.rows.n_test[np.isin(split.rows.prints, leaked)].sum()} linha(s) da tabela são do teste da "
                    f"divisão {split.id}. Provavelmente foram acrescentadas ao treino sem a marca"
                )
        if split.unit and mark.mixed and (inside := in_unit(table, split).sum()):
            return f"{inside} linha(s) da tabela caem {split.unit.describe()}, e são do teste da divisão {split.id}"
    return ""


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
