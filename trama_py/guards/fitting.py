"""What a fit may be given. Like every guard, these refuse on evidence, never on coincidence."""

import numpy as np

from ..errors import LeakError
from ..language import say, to_say
from ..mark.carrier import LEARNT, SUPERVISED, Carried, current_mark
from ..mark.facts import SplitFacts
from ..mark.mark import TEST, Mark
from ..mark.matching import has_columns, in_unit, is_proven, leaked_prints, prints_under
from ..mark.stacks import TEST_ROW, row_roles
from ..mark.units import Period
from ..rows.hashes import row_hashes, run_lengths
from ..table.frames import Table, columns_of, names_of

_NO_FIT = to_say("Não é possível ajustar um modelo.")
_FINAL_FIT = to_say(
    "Use só o treino. Para um ajuste final com todas as linhas, depois de avaliar, use desmarcar(tabela)."
)
THREE_SIDES = to_say(
    "Para três lados, divida uma vez só: treino, validacao, teste = tr_ml_split(dados, resposta, 0.7, validacao=0.15). "
    "Para as linhas de dois passos: validacao, teste = tr_ml_split(desmarcar(resto), resposta, 0.5), e depois "
    "treino, validacao, teste = marcar(treino, teste, validacao). Repita em cada passo a "
    '`estrategia` e as suas colunas. Com "estavel", só a primeira forma serve.'
)


def exigir_treino(tabela: Carried) -> Carried:
    """Refuse a table that holds test rows, or else return it: the fit check, for what `proteger` cannot wrap."""
    for table in tabela if isinstance(tabela, tuple) else [tabela]:  # As in `X, y = exigir_treino((X, y))`.
        check_fit(table)
    return tabela


def check_fit(table: object, refusal: str = _NO_FIT, way_out: str = _FINAL_FIT) -> Mark | None:
    """Refuse a table that holds test rows. Returns its mark. The two texts are marked with `to_say`."""
    check_readable(table)
    mark = current_mark(table)
    if mark and isinstance(table, Table) and (reason := _test_rows_in(table, mark)):
        hints = _other_ways(table, mark) if way_out == _FINAL_FIT else []
        raise LeakError(" ".join([say(refusal), reason, say(way_out), *hints]))
    return mark


def check_readable(value: object) -> None:
    """Refuse a booster's own container, such as a Pool or a DMatrix, which hides its rows."""
    if hasattr(type(value), "get_label"):
        message = say(
            "Não dá para ver se há linhas de teste dentro de um {container}. Passe as próprias tabelas: "
            "fit(X, y, eval_set=[(X_validacao, y_validacao)]). Fora de proteger, use {container}(exigir_treino(X), y).",
            container=type(value).__name__,
        )
        raise LeakError(message)


def check_stopping(table: object) -> Mark | None:
    """The fit check for a table that decides when training stops, which the test of an inner split may do."""
    mark = current_mark(table)
    if mark and mark.papel == TEST and not mark.stack and len(mark.tested) > 1:
        return mark
    return check_fit(
        table,
        to_say("Não é possível usar essa tabela para parar o treino (early stopping)."),
        to_say("Pare o treino com um lado de validação: tr_ml_split(..., validacao=0.2), ou divida o treino de novo."),
    )


def check_split(table: Table) -> Mark | None:
    """The fit check, and that no transformer has already learnt from the rows that would become the test."""
    mark = check_fit(table, to_say("Não é possível dividir de novo."), THREE_SIDES)
    if step := table.attrs.get(LEARNT) or table.attrs.get(SUPERVISED):
        message = say(
            "Não é possível dividir: as {rows} linha(s) foram transformadas por {step}, que foi ajustado nelas mesmas, "
            "e assim o teste já teria influído no treino. Divida primeiro, ajuste a transformação só no treino e "
            "aplique-a aos dois lados.",
            rows=len(table),
            step=step,
        )
        raise LeakError(message)
    return mark


def check_folds(table: object) -> None:
    """Refuse to hold out rows whose response an earlier step has already seen."""
    if isinstance(table, Table) and (step := table.attrs.get(SUPERVISED)):
        message = say(
            "Não é possível validar nestas linhas: elas saíram de {step}, que aprendeu com a resposta delas mesmas, "
            "e a medida sairia otimista. Ponha esse passo num pipeline, que o ajusta de novo em cada fold: "
            "proteger(make_pipeline({step}(...), modelo)).",
            step=step,
        )
        raise LeakError(message)


def _other_ways(table: Table, mark: Mark) -> list[str]:
    """How to do the honest work that a refused fit may have meant."""
    if any(name == "previsto" or name.startswith("prob_") for name in names_of(table)):
        return [say("Para medir a calibração das previsões, use relatorio(modelo, teste).")]
    if mark.stack and isinstance(mark.split.unit, Period):
        return [say("Para avançar no tempo, ajuste em desmarcar(tabela) e avalie só o trecho seguinte do teste.")]
    return []


def _test_rows_in(table: Table, mark: Mark) -> str:
    """Why the table holds test rows; empty if nothing shows that it does."""
    if mark.stack:
        return _test_rows_of_stack(len(table), mark)
    if mark.papel == TEST and mark.mixed:
        message = to_say("A tabela, de {rows} linha(s), é o teste (ou foi juntada a ele, por merge) da divisão {id}.")
        return say(message, rows=len(table), id=mark.divisao)
    if mark.papel == TEST:
        return say("A tabela, de {rows} linha(s), é o teste da divisão {id}.", rows=len(table), id=mark.divisao)
    for split in mark.tested:
        if count := _unmarked_test_rows(table, mark, split):
            return say(
                "{count} linha(s) da tabela são do teste da divisão {id}. Provavelmente foram acrescentadas ao treino "
                "sem a marca.",
                count=count,
                id=split.id,
            )
        if split.unit and mark.mixed and (count := in_unit(table, split).sum()):
            found = say("{count} linha(s) da tabela são do teste da divisão {id}.", count=count, id=split.id)
            return f"{found} {split.unit.explain()}"
    return ""


def _test_rows_of_stack(rows: int, mark: Mark) -> str:
    roles = row_roles(mark, rows)
    if roles is None:
        count = min(rows, mark.split.test_size)
        found = say("A tabela tem até {count} linha(s) de teste da divisão {id}.", count=count, id=mark.divisao)
    else:
        count = int((roles == TEST_ROW).sum())
        found = say("A tabela tem {count} linha(s) de teste da divisão {id}.", count=count, id=mark.divisao)
    if units := [split.unit.explain() for split in mark.tested if split.unit]:
        return " ".join([found, say("Elas entraram quando a tabela foi empilhada (concat, rbind)."), *units])
    return f"{found} {say('Elas entraram quando o teste foi empilhado (concat, rbind) com outras linhas.')}"


def _unmarked_test_rows(table: Table, mark: Mark, split: SplitFacts) -> int:
    """How many test rows the fingerprints prove to be in a training side."""
    if not _may_hold_more(table, mark, split):
        return 0
    leaked, sure = leaked_prints(np.sort(prints_under(table, split)), split, by_counts=mark.mixed)
    if not is_proven(leaked, sure, table):
        return 0
    return int(split.rows.n_test[np.isin(split.rows.prints, leaked)].sum())


def _may_hold_more(table: Table, mark: Mark, split: SplitFacts) -> bool:
    """Whether the table has enough rows to be the training side and more. If not, no fingerprint is needed."""
    if split.train_size is None or split.train_distinct is None:
        return mark.mixed and mark.grown and has_columns(table, split)
    honest_rows = split.train_distinct if mark.mixed else split.train_size
    if len(table) <= honest_rows or not has_columns(table, split):
        return False
    if mark.mixed and len(table) >= split.train_size + split.test_size:
        return True
    hashes = row_hashes(columns_of(table, split.kinds, split.kinds).values(), len(table))
    return len(run_lengths(np.sort(hashes))) > split.train_distinct
