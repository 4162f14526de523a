"""The command line's arguments and help."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from .. import __version__
from ..language import LANGUAGES, PORTUGUESE, current_language, say

_EXAMPLES = {
    "split": """\
  trama-py split --exemplo iris_binaria --resposta Species
  trama-py split vendas.csv --resposta comprou --saida divisao
  trama-py split vendas.csv --resposta valor --estrategia temporal --ordem dia --datas dma
  trama-py split exames.xlsx --resposta doente --estrategia grupo --grupo paciente --json
  trama-py split vendas.csv --resposta valor --estrategia temporal --ordem dia --corte 2024-07-01 --margem 14D
  trama-py split solo.csv --resposta ph --estrategia espacial --coordenadas x y --bloco 500
  trama-py split vendas.csv --resposta comprou --proporcao 0.6 --validacao 0.2 --pacote rsample""",
    "conferir": "  trama-py conferir vendas.csv --resposta comprou --seed 7",
    "comparar": "  trama-py comparar teste_do_r.rds divisao/teste.csv",
    "auditar": """\
  trama-py auditar treino.csv teste.csv --grupo paciente --ordem dia
  trama-py auditar divisao --resposta comprou""",
}
_REPEATED: dict[str, Any] = {"action": "append", "default": []}
_SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}

# argparse's own words, which it has only in English.
_WORDS = {
    "usage: ": "uso: ",
    "positional arguments:": "argumentos:",
    "options:": "opções:",
    "show this help message and exit": "mostra esta ajuda",
    "the following arguments are required": "falta informar",
    "unrecognized arguments": "argumentos desconhecidos",
    "expected one argument": "falta o valor",
    "expected at least one argument": "falta o valor",
    "invalid choice": "opção inválida",
    "choose from": "use uma destas:",
    "not a number": "não é um número",
    "not allowed with argument": "não pode ser usado com",
    "one of the arguments": "um dos argumentos",
    "is required": "é obrigatório",
    "argument ": "argumento ",
}


def _translated(text: str) -> str:
    text = text.replace("invalid _number value", "not a number")
    for english, portuguese in _WORDS.items() if current_language() == PORTUGUESE else ():
        text = text.replace(english, portuguese)
    return text


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **settings)

    def format_help(self) -> str:
        return _translated(super().format_help())

    def error(self, message: str) -> NoReturn:
        self.exit(2, say("Erro: {fault}. Veja {command} --help.", fault=_translated(message), command=self.prog) + "\n")


def _number(text: str) -> float:
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() else number


def _yes_or_no(text: str) -> bool:
    if text.lower() not in ("sim", "true", "nao", "não", "false"):
        raise argparse.ArgumentTypeError(say("use sim ou nao"))
    return text.lower() in ("sim", "true")


def language_in(argv: Sequence[str] | None) -> str | None:
    """Read before the parser is built, since its help is in that language."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--idioma", nargs="?")
    language = parser.parse_known_args(argv)[0].idioma
    return language if language in LANGUAGES else None


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    about = say("Divide uma tabela em treino e teste, com as mesmas linhas que o trama.ml do R.")
    parser = _Parser(prog="trama-py", description=about, epilog=_epilog("\n".join(_EXAMPLES.values())))
    parser.add_argument("--version", action="version", version=f"trama-py {__version__}", help=say("mostra a versão"))
    commands = parser.add_subparsers(dest="comando", required=True, metavar="COMANDO")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, epilog=_epilog(_EXAMPLES[name]))

    split = command("split", say("divide uma tabela, mostra o resumo e, com --saida, grava os lados"))
    check = command("conferir", say("divide no Python e no R, e compara"))
    compare = command("comparar", say("compara duas tabelas marcadas, sem precisar do R"))
    audit = command("auditar", say("procura vazamento numa divisão feita em qualquer lugar"))
    for each in (split, check):
        _add_split_options(each)
    for name in ("a", "b"):
        _add(compare, name, name.upper(), say("arquivo com um lado marcado"))
    _add(audit, "treino", "TREINO", say("arquivo com o treino, ou a pasta que o split gravou"))
    _add(audit, "teste", "TESTE", say("arquivo com o teste"), nargs="?")
    _add(audit, "--resposta", "COL", say("coluna que o modelo vai prever"), default="")
    for each in (split, check, audit):
        _add(each, "--ordem", "COL", say("coluna do tempo"), default="")
        _add(each, "--grupo", "COL", say("coluna do indivíduo, lote ou área; pode repetir"), **_REPEATED)
    output = split.add_argument_group(say("saída"))
    _add(output, "--saida", "PASTA", say("onde gravar treino.<ext>, teste.<ext> e, se houver, validacao.<ext>"))
    _add(output, "--formato", "F", say("csv, tsv, xlsx, parquet, feather ou rds (padrão: o da entrada)"))
    output.add_argument("--sobrescrever", action="store_true", help=say("substitui arquivos que já existem"))
    output.add_argument("--json", action="store_true", help=say("mostra o resumo em JSON"))
    for each in (split, check, compare, audit):
        _add_reading_options(each.add_argument_group(say("leitura (só é preciso quando o arquivo é ambíguo)")))
    for each in (parser, split, check, compare, audit):
        each.add_argument("--idioma", choices=LANGUAGES, help=say("idioma das mensagens (padrão: TRAMA_IDIOMA, ou pt)"))
    given, rest = parser.parse_known_args(argv)
    if getattr(given, "teste", "") is None and rest and not rest[0].startswith("-"):
        given.teste = rest.pop(0)  # argparse gives up on an optional file once a flag comes before it.
    if rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return given


def _epilog(examples: str) -> str:
    status = say("código de saída: 0 tudo certo, 1 diferença ou vazamento encontrado, 2 erro")
    return f"{say('exemplos:')}\n{examples}\n\n{status}"


def _add(group: Any, name: str, metavar: str, help: str, **settings: Any) -> None:
    group.add_argument(name, metavar=metavar, help=help, **settings)


def _add_split_options(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    _add(source, "arquivo", "ARQUIVO", "csv, xlsx, parquet, rds, sav, dta...", nargs="?")
    _add(source, "--exemplo", "NOME", say("iris, iris_binaria ou mtcars, no lugar de um arquivo"))
    _add(parser, "--resposta", "COL", say("coluna que o modelo vai prever (obrigatória)"), default="")
    _add(parser, "--proporcao", "P", say("parte do treino (padrão: 0.75)"), type=_number, default=0.75)
    _add(
        parser, "--estrategia", "E", say("aleatoria (padrão), temporal, grupo, grupo_estratificado, espacial, estavel")
    )
    _add(parser, "--seed", "N", say("semente do sorteio (padrão: 42)"), type=_number, default=42)
    parser.add_argument("--sem-estratificar", action="store_true", help=say("sorteia sem olhar as classes"))
    design = parser.add_argument_group(say("desenhos que o trama.ml não tem"))
    _add(design, "--validacao", "P", say("parte do todo para um terceiro lado"), type=_number, default=0)
    _add(design, "--estratos", "COL", say("estratifica por estas colunas, e não pela resposta"), **_SEVERAL)
    _add(design, "--corte", "DATA", say("primeiro instante do teste; com dois, o da validação vem antes"), **_SEVERAL)
    _add(design, "--coordenadas", "COL", say("as duas colunas da divisão espacial; projete os graus antes"), **_SEVERAL)
    _add(design, "--bloco", "L", say("lado de cada bloco, na unidade das coordenadas"), type=_number)
    _add(design, "--margem", "M", say("tira do treino o que está até essa duração (14D, 3mo, 1y) ou distância"))
    _add(design, "--pacote", "NOME", say("as linhas do rsample, caret, caTools ou sklearn"), default="trama")


def _add_reading_options(group: Any) -> None:
    _add(group, "--separador", "C", say("';', ',', tab, ou ' ' para colunas alinhadas"))
    _add(group, "--decimal", "C", say("',' ou '.'"))
    _add(group, "--codificacao", "NOME", "utf-8, cp1252, utf-16...")
    _add(group, "--datas", "ORDEM", say("dma (dia primeiro) ou mda (mês primeiro)"))
    _add(group, "--planilha", "NOME", say("nome ou número da planilha, ou da tabela de um RData ou zip"))
    _add(group, "--cabecalho", "N", say("linha dos nomes das colunas, contando de 1; 0 se não há"), type=_number)
    _add(group, "--ultima-linha", "N", say("última linha da tabela, contando de 1"), type=_number)
    _add(group, "--texto", "COL", say("coluna que fica como texto; pode repetir"), **_REPEATED)
    _add(group, "--ausentes", "TEXTO", say("texto que marca um valor ausente, como '...'; pode repetir"), **_REPEATED)
    _add(group, "--zeros", "TEXTO", say("texto que vale zero, como '-'; pode repetir"), **_REPEATED)
    _add(group, "--aparar", "sim|nao", say("'nao' mantém os espaços das células"), type=_yes_or_no, default=True)
    group.add_argument("--sem-aparar", dest="aparar", action="store_false", help=say("o mesmo que --aparar nao"))
    _add(group, "--fator", "COL", say("trata os códigos da coluna como classes; pode repetir"), **_REPEATED)
