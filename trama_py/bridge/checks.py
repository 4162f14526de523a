"""`conferir` and `comparar`, and their report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..display.report import Block, Report
from ..errors import error, listed
from ..files.r.rds import from_r
from ..files.r.types import to_tibble
from ..files.r.vectors import DOUBLE, LOGICAL, RVector, r_list, r_text
from ..mark.access import typed_columns
from ..mark.carrier import origem
from ..mark.facts import Recipe
from ..splitting.split import split_arguments, tr_ml_split
from ..table.frames import AnyTable, as_frame
from .causes import Compared, causes, first_rows, same_rows
from .session import ask

_STRATEGIES_IN_R = ("aleatoria", "temporal", "grupo")


@dataclass(frozen=True, repr=False)
class Comparison(Report):
    """Whether the `linhas`, `impressoes` and `contagens` are identical; if not, the `causas`."""

    motor: str
    linhas: bool
    impressoes: bool
    contagens: bool
    causas: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.linhas and self.impressoes and self.contagens

    def blocks(self) -> list[Block]:
        checks = {"linhas": self.linhas, "impressões": self.impressoes, "contagens": self.contagens}
        grid = [["", "resultado"], *([name, "idênticas" if same else "diferentes"] for name, same in checks.items())]
        verdict = "As duas divisões são idênticas." if self.ok else "Há diferenças."
        return [f"{verdict} Motor: {self.motor}.", grid, *self.causas]


def conferir(
    dados: AnyTable,
    resposta: str = "",
    proporcao: float = 0.75,
    estratificar: bool = True,
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str | Sequence[str] = "",
    seed: int = 42,
    **argumentos: object,
) -> Comparison:
    """Split in Python and in R, with `tr_ml_split`'s arguments, and compare.

    R answers with the package that `pacote` names; by default, with trama.ml if it is installed, or else with our
    reference model. `motor` says which. A design that R does not have is an error.
    """
    frame = as_frame(dados)
    more = {name: value for name, value in split_arguments(**argumentos).items() if name in argumentos}
    split = tr_ml_split(frame, resposta, proporcao, estratificar, estrategia, ordem, grupo, seed, **more)
    ours = _side("Python", split.teste)
    recipe = split.recipe
    columns = typed_columns(frame)
    reply = ask(r_list({"dados": to_tibble(columns, len(frame)), **_request(recipe)}))
    engine = reply["motor"].values[0].as_py()
    column = "".join((recipe.ordem, *recipe.grupo))
    by = columns.get(column)
    hints = []
    if by and by.kind == "number" and np.abs(by.numbers()).max() >= 1e15:
        hints.append(f"A coluna {column!r} tem inteiros de 10^15 para cima, que o R confunde e o Python distingue.")
    if "erro" in reply:
        return Comparison(engine, False, False, False, (f"O R recusou a divisão: {reply['erro'].values[0]}", *hints))
    theirs = _side("R", from_r(reply["teste"]))
    moved = np.setxor1d(split.linhas_teste + 1, reply["linhas"].values)
    if recipe.validacao:
        moved = np.union1d(moved, np.setxor1d(split.linhas_validacao + 1, reply["validacao"].values))
    if len(moved):
        where = "em outro lado" if recipe.validacao else "no teste"
        hints.insert(0, f"{len(moved)} linha(s) ficam {where} em uma só das linguagens: {first_rows(moved - 1)}.")
    if "ordena_por_bytes" in reply:
        hints.append("Este R ordena as classes pelos bytes (locale C), e não como um R em pt_BR ou en_US. Defina LANG.")
    report = _compared(engine, ours, theirs, not len(moved), hints)
    if foreign := [name for name, column in columns.items() if column.kind == "other"]:
        cause = (
            f"A(s) coluna(s) {listed(foreign)} têm listas ou outros valores que só chegam ao R como texto. Com os seus "
            "próprios tipos, o R daria outras impressões, ou recusaria a tabela. Converta-as em texto nas duas "
            "linguagens, ou tire-as."
        )
        return replace(report, impressoes=False, causas=(cause, *report.causas))
    return report


def _request(recipe: Recipe) -> dict[str, RVector]:
    arguments = {
        "resposta": r_text(recipe.resposta),
        "proporcao": _number(recipe.proporcao),
        "estratificar": RVector(LOGICAL, [recipe.estratificar]),
        "estrategia": r_text(recipe.estrategia),
        "ordem": r_text(recipe.ordem),
        "grupo": r_text("".join(recipe.grupo)),
        "seed": _number(recipe.seed),
    }
    ours = {
        f'estrategia="{recipe.estrategia}"': recipe.estrategia not in _STRATEGIES_IN_R,
        "`grupo` de várias colunas": len(recipe.grupo) > 1,
    }
    if recipe.pacote == Recipe.pacote:
        ours |= {f"`{name}`": bool(getattr(recipe, name)) for name in ("validacao", "estratos", "corte", "margem")}
    if lacking := [name for name, used in ours.items() if used]:
        owner = "trama.ml" if recipe.pacote == Recipe.pacote else recipe.pacote
        raise error(
            "not_applicable",
            f"Não há o que conferir: no R, o {owner} não tem essa divisão ({', '.join(lacking)}). Para usar as mesmas "
            'linhas no R, grave cada lado com salvar(lado, "lado.rds").',
        )
    if recipe.pacote == Recipe.pacote:
        return {"argumentos": r_list(arguments)}
    arguments |= {
        "estrato": r_text("".join(recipe.estratos) or recipe.resposta),
        "validacao": _number(recipe.validacao),
    }
    return {"argumentos": r_list(arguments), "pacote": r_text(recipe.pacote)}


def _number(value: float | None) -> RVector:
    return RVector(DOUBLE, np.array([value], float))


def comparar(a: AnyTable, b: AnyTable) -> Comparison:
    """Compare two marked tables, such as one that R saved and one split here. Needs no R."""
    first, second = _side("a", a), _side("b", b)
    return _compared("nenhum (só as tabelas foram comparadas, sem o R)", first, second, same_rows(first, second), [])


def _side(name: str, table: AnyTable) -> Compared:
    frame = as_frame(table, name)
    mark = origem(frame)
    if mark is None:
        message = f"`{name}` não tem marca. Passe um lado de tr_ml_split, ou um que ler() tenha aberto com a marca."
        raise error("no_mark", message)
    return Compared(name, frame, mark)


def _compared(engine: str, a: Compared, b: Compared, rows: bool, hints: list[str]) -> Comparison:
    ours, theirs = a.mark.split.rows, b.mark.split.rows
    same_prints = a.mark.colunas == b.mark.colunas and np.array_equal(ours.prints, theirs.prints)
    # The marks know only the test's rows.
    same_prints = same_prints and (not rows or np.array_equal(a.prints, b.prints))
    same_counts = np.array_equal(ours[1:], theirs[1:])
    why = () if rows and same_prints and same_counts else (*hints, *causes(a, b))
    return Comparison(engine, rows, same_prints, same_counts, why)
