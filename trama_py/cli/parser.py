"""The command line's arguments and help."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from .. import __version__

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
_STATUS = "código de saída: 0 tudo certo, 1 diferença ou vazamento encontrado, 2 erro"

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
    "invalid _number value": "não é um número",
    "not allowed with argument": "não pode ser usado com",
    "one of the arguments": "um dos argumentos",
    "is required": "é obrigatório",
    "argument ": "argumento ",
}


def _translated(text: str) -> str:
    for english, portuguese in _WORDS.items():
        text = text.replace(english, portuguese)
    return text


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **settings)

    def format_help(self) -> str:
        return _translated(super().format_help())

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"Erro: {_translated(message)}. Veja {self.prog} --help.\n")


def _number(text: str) -> float:
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() else number


def _yes_or_no(text: str) -> bool:
    if text.lower() not in ("sim", "true", "nao", "não", "false"):
        raise argparse.ArgumentTypeError("use sim ou nao")
    return text.lower() in ("sim", "true")


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    about = "Divide uma tabela em treino e teste, com as mesmas linhas que o trama.ml do R."
    parser = _Parser(prog="trama-py", description=about, epilog=_epilog("\n".join(_EXAMPLES.values())))
    parser.add_argument("--version", action="version", version=f"trama-py {__version__}", help="mostra a versão")
    commands = parser.add_subparsers(dest="comando", required=True, metavar="COMANDO")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, epilog=_epilog(_EXAMPLES[name]))

    split = command("split", "divide uma tabela, mostra o resumo e, com --saida, grava os lados")
    check = command("conferir", "divide no Python e no R, e compara")
    compare = command("comparar", "compara duas tabelas marcadas, sem precisar do R")
    audit = command("auditar", "procura vazamento numa divisão feita em qualquer lugar")
    for each in (split, check):
        _add_split_options(each)
    for name in ("a", "b"):
        compare.add_argument(name, metavar=name.upper(), help="arquivo com um lado marcado")
    audit.add_argument("treino", metavar="TREINO", help="arquivo com o treino, ou a pasta que o split gravou")
    audit.add_argument("teste", metavar="TESTE", nargs="?", help="arquivo com o teste")
    audit.add_argument("--resposta", metavar="COL", default="", help="coluna que o modelo vai prever")
    for each in (split, check, audit):
        each.add_argument("--ordem", metavar="COL", default="", help="coluna do tempo")
        about = "coluna do indivíduo, lote ou área; pode repetir, para uma combinação"
        each.add_argument("--grupo", metavar="COL", action="append", default=[], help=about)
    output = split.add_argument_group("saída")
    output.add_argument(
        "--saida", metavar="PASTA", help="onde gravar treino.<ext>, teste.<ext> e, se houver, validacao.<ext>"
    )
    output.add_argument("--formato", metavar="F", help="csv, tsv, xlsx, parquet, feather ou rds (padrão: o da entrada)")
    output.add_argument("--sobrescrever", action="store_true", help="substitui arquivos que já existem")
    output.add_argument("--json", action="store_true", help="mostra o resumo em JSON")
    for each in (split, check, compare, audit):
        _add_reading_options(each)
    given, rest = parser.parse_known_args(argv)
    if getattr(given, "teste", "") is None and rest and not rest[0].startswith("-"):
        given.teste = rest.pop(0)  # argparse gives up on an optional file once a flag comes before it.
    if rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return given


def _epilog(examples: str) -> str:
    return f"exemplos:\n{examples}\n\n{_STATUS}"


def _add_split_options(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("arquivo", metavar="ARQUIVO", nargs="?", help="csv, xlsx, parquet, rds, sav, dta...")
    source.add_argument("--exemplo", metavar="NOME", help="iris, iris_binaria ou mtcars, no lugar de um arquivo")
    parser.add_argument("--resposta", metavar="COL", default="", help="coluna que o modelo vai prever (obrigatória)")
    parser.add_argument("--proporcao", metavar="P", type=_number, default=0.75, help="parte do treino (padrão: 0.75)")
    about = "aleatoria (padrão), temporal, grupo, grupo_estratificado ou espacial"
    parser.add_argument("--estrategia", metavar="E", help=about)
    parser.add_argument("--seed", metavar="N", type=_number, default=42, help="semente do sorteio (padrão: 42)")
    parser.add_argument("--sem-estratificar", action="store_true", help="sorteia sem olhar as classes")
    design = parser.add_argument_group("desenhos que o trama.ml não tem")
    design.add_argument("--validacao", metavar="P", type=_number, default=0, help="parte do todo para um terceiro lado")
    for name, metavar, about in (
        ("estratos", "COL", "estratifica por estas colunas, e não pela resposta"),
        ("corte", "DATA", "primeiro instante do teste (2024-07-01, ou um número); com dois, o da validação vem antes"),
        ("coordenadas", "COL", "as duas colunas da divisão espacial; projete os graus antes"),
    ):
        design.add_argument(f"--{name}", metavar=metavar, nargs="+", action="extend", default=[], help=about)
    design.add_argument("--bloco", metavar="L", type=_number, help="lado de cada bloco, na unidade das coordenadas")
    design.add_argument("--margem", metavar="M", help="tira do treino o que está até essa duração (14D) ou distância")
    design.add_argument("--pacote", metavar="NOME", default="trama", help="as linhas do rsample, caret ou caTools")


def _add_reading_options(parser: argparse.ArgumentParser) -> None:
    reading = parser.add_argument_group("leitura (só é preciso quando o arquivo é ambíguo)")
    reading.add_argument("--separador", metavar="C", help="';', ',' ou tab")
    reading.add_argument("--decimal", metavar="C", help="',' ou '.'")
    reading.add_argument("--codificacao", metavar="NOME", help="utf-8, cp1252, utf-16...")
    reading.add_argument("--datas", metavar="ORDEM", help="dma (dia primeiro) ou mda (mês primeiro)")
    reading.add_argument("--planilha", metavar="NOME", help="nome ou número da planilha, ou da tabela de um RData")
    reading.add_argument("--cabecalho", metavar="N", type=_number, help="linha dos nomes das colunas, contando de 1")
    for name, meaning in (("ausentes", "marca um valor ausente, como '...'"), ("zeros", "vale zero, como '-'")):
        reading.add_argument(f"--{name}", metavar="TEXTO", action="append", help=f"texto que {meaning}; pode repetir")
    about = "'nao' mantém os espaços em volta das células, como o aplicativo do trama"
    reading.add_argument("--aparar", metavar="sim|nao", type=_yes_or_no, default=True, help=about)
    reading.add_argument("--sem-aparar", dest="aparar", action="store_false", help="o mesmo que --aparar nao")
    about = "trata os códigos da coluna como classes; pode repetir"
    reading.add_argument("--fator", metavar="COL", action="append", default=[], help=about)
