"""`conferir` and `comparar`, and their report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..display.report import Block, Report
from ..errors import error, listed
from ..files.r.rds import from_r
from ..files.r.types import to_tibble
from ..files.r.vectors import DOUBLE, LOGICAL, RVector, r_list, r_text
from ..language import say, to_say
from ..mark.access import typed_columns
from ..mark.carrier import origem
from ..mark.facts import Recipe
from ..rows.set_seed import RandomStream
from ..splitting.designs import OWN_PACKAGE
from ..splitting.result import SplitResult
from ..splitting.split import split_arguments, tr_ml_split
from ..table.frames import AnyTable, Columns, as_frame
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
        checks = {say("linhas"): self.linhas, say("impressões"): self.impressoes, say("contagens"): self.contagens}
        grid = [["", say("resultado")]]
        grid += [[name, say("idênticas") if same else say("diferentes")] for name, same in checks.items()]
        if self.ok:
            verdict = say("As duas divisões são idênticas. Motor: {engine}.", engine=self.motor)
        else:
            verdict = say("Há diferenças. Motor: {engine}.", engine=self.motor)
        return [verdict, grid, *self.causas]


def conferir(
    dados: AnyTable,
    resposta: str = "",
    proporcao: float = 0.75,
    estratificar: bool = True,
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str | Sequence[str] = "",
    seed: int | RandomStream = 42,
    **argumentos: object,
) -> Comparison:
    """Split in Python and in R, with `tr_ml_split`'s arguments, and compare.

    R answers with the package that `pacote` names; by default, with trama.ml if it is installed, or else with our
    reference model. `motor` says which. A design that R does not have is an error.
    """
    frame = as_frame(dados)
    more = {name: value for name, value in split_arguments(**argumentos).items() if name in argumentos}
    split = tr_ml_split(frame, resposta, proporcao, estratificar, estrategia, ordem, grupo, seed, **more)
    columns = typed_columns(frame)
    reply = ask(r_list({"dados": to_tibble(columns, len(frame)), **_request(split.recipe)}))
    engine = _engine(reply, split.recipe)
    hints = _huge_integers(columns, split.recipe)
    if "erro" in reply:
        refusal = say("O R recusou a divisão: {message}", message=reply["erro"].values[0])
        return Comparison(engine, False, False, False, (refusal, *hints))
    moved = _moved_rows(split, reply)
    if "ordena_por_bytes" in reply:
        hints.append(
            say("Este R ordena as classes pelos bytes (locale C), e não como um R em pt_BR ou en_US. Defina LANG.")
        )
    ours, theirs = _side("Python", split.teste), _side("R", from_r(reply["teste"]))
    return _with_foreign_columns(_compared(engine, ours, theirs, not moved, [*moved, *hints]), columns)


def _engine(reply: dict[str, RVector], recipe: Recipe) -> str:
    """Which R answered."""
    versions = reply["versoes"].values[0].as_py()
    if "pacote" not in reply:
        return say("modelo de referência do trama_py ({versions})", versions=versions)
    package = reply["pacote"].values[0].as_py()
    if recipe.pacote == OWN_PACKAGE:
        return f"{package} ({versions})"
    name = to_say("{package} ({versions}; as impressões são do modelo de referência do trama_py)")
    return say(name, package=package, versions=versions)


def _huge_integers(columns: Columns, recipe: Recipe) -> list[str]:
    name = "".join((recipe.ordem, *recipe.grupo))  # R's designs go by one column at most.
    column = columns.get(name)
    if column is None or column.kind != "number" or not np.abs(column.numbers()).max() >= 1e15:
        return []
    message = to_say("A coluna {column} tem inteiros de 10^15 para cima, que o R confunde e o Python distingue.")
    return [say(message, column=repr(name))]


def _moved_rows(split: SplitResult, reply: dict[str, RVector]) -> list[str]:
    """A sentence on the rows that R put on another side, if there are any."""
    moved = np.setxor1d(split.linhas_teste + 1, reply["linhas"].values)
    if split.recipe.validacao:
        moved = np.union1d(moved, np.setxor1d(split.linhas_validacao + 1, reply["validacao"].values))
    if not len(moved):
        return []
    message = to_say("{count} linha(s) ficam em outro lado em uma só das linguagens: {rows} (contando de 1).")
    return [say(message, count=len(moved), rows=first_rows(moved - 1))]


def _with_foreign_columns(report: Comparison, columns: Columns) -> Comparison:
    foreign = [name for name, column in columns.items() if column.kind == "other"]
    if not foreign:
        return report
    cause = say(
        "A(s) coluna(s) {columns} têm listas ou outros valores que só chegam ao R como texto. Com os seus próprios "
        "tipos, o R daria outras impressões, ou recusaria a tabela. Converta-as em texto nas duas linguagens, ou "
        "tire-as.",
        columns=listed(foreign),
    )
    return replace(report, impressoes=False, causas=(cause, *report.causas))


def _request(recipe: Recipe) -> dict[str, RVector]:
    _check_r_has(recipe)
    arguments = {
        "resposta": r_text(recipe.resposta),
        "proporcao": _number(recipe.proporcao),
        "estratificar": RVector(LOGICAL, [recipe.estratificar]),
        "estrategia": r_text(recipe.estrategia),
        "ordem": r_text(recipe.ordem),
        "grupo": r_text("".join(recipe.grupo)),
        "seed": _number(recipe.seed),
    }
    if recipe.pacote == OWN_PACKAGE:
        return {"argumentos": r_list(arguments)}
    arguments["estrato"] = r_text(recipe.estratos[0] if recipe.estratos else recipe.resposta)
    arguments["validacao"] = _number(recipe.validacao)
    if recipe.gerador:
        seed, kind, used = recipe.gerador
        arguments |= {"seed": _number(int(seed)), "sample_kind": r_text(str(kind)), "usados": _number(int(used))}
    return {"argumentos": r_list(arguments), "pacote": r_text(recipe.pacote)}


def _check_r_has(recipe: Recipe) -> None:
    lacking = []
    if recipe.estrategia not in _STRATEGIES_IN_R:
        lacking.append(f'estrategia="{recipe.estrategia}"')
    if recipe.pacote == "sklearn":
        lacking.append('pacote="sklearn"')
    if len(recipe.grupo) > 1:
        lacking.append(say("`grupo` de várias colunas"))
    if recipe.pacote == OWN_PACKAGE:
        if recipe.gerador:
            lacking.append("seed=set_seed(...)")
        lacking += [f"`{name}`" for name in ("validacao", "estratos", "corte", "margem") if getattr(recipe, name)]
    if lacking:
        message = say(
            "Não há o que conferir: no R, o {package} não tem essa divisão ({lacking}). Para usar as mesmas linhas no "
            'R, grave cada lado com salvar(lado, "lado.rds").',
            package="trama.ml" if recipe.pacote in (OWN_PACKAGE, "sklearn") else recipe.pacote,
            lacking=", ".join(lacking),
        )
        raise error("not_applicable", message)


def _number(value: float | None) -> RVector:
    return RVector(DOUBLE, np.array([value], float))


def comparar(a: AnyTable, b: AnyTable) -> Comparison:
    """Compare two marked tables, such as one that R saved and one split here. Needs no R."""
    first, second = _side("a", a), _side("b", b)
    engine = say("nenhum (só as tabelas foram comparadas, sem o R)")
    return _compared(engine, first, second, same_rows(first, second), [])


def _side(name: str, table: AnyTable) -> Compared:
    frame = as_frame(table, name)
    mark = origem(frame)
    if mark is None:
        message = say(
            "`{name}` não tem marca. Passe um lado de tr_ml_split, ou um que ler() tenha aberto com a marca.", name=name
        )
        raise error("no_mark", message)
    return Compared(name, frame, mark)


def _compared(engine: str, a: Compared, b: Compared, rows_match: bool, hints: list[str]) -> Comparison:
    ours, theirs = a.mark.split.rows, b.mark.split.rows
    prints_match = a.mark.colunas == b.mark.colunas and np.array_equal(ours.prints, theirs.prints)
    if prints_match and rows_match:  # The marks hold only the test's fingerprints, and these may be training sides.
        prints_match = np.array_equal(a.prints, b.prints)
    counts_match = np.array_equal(ours.n_test, theirs.n_test) and np.array_equal(ours.n_train, theirs.n_train)
    report = Comparison(engine, rows_match, prints_match, counts_match)
    if report.ok:
        return report
    return replace(report, causas=(*hints, *causes(a, b)))
