"""What a column's name hints at. A hint only settles what the numbers leave open: it never makes a finding."""

import re
import unicodedata
from functools import lru_cache

_ID = "id ids codigo cod code nr key chave cpf cnpj matricula prontuario"
_ROW = "row rows rownames linha index indice unnamed obs seq case caso"
_UNIT = (
    "subject subj sujeito patient paciente individual individuo person pessoa participant participante animal "
    "cliente customer user usuario aluno student batch lote lot plot parcela block bloco cluster site sitio "
    "school escola hospital clinic clinica center centre centro firm empresa store loja farm fazenda litter "
    "worker operator operador rater judge avaliador teacher doctor medico child crianca family familia "
    "herd rebanho district distrito county village team equipe turma talhao tree arvore plant planta "
    "household domicilio municipio city cidade country pais state estado uf bairro station estacao "
    "panelist provador respondent speaker player jogador lab laboratory laboratorio company mouse rat dog cow vaca"
)
_FILLERS = "name nome number numero num no n de do da"
_TIME = (
    "t time tempo date data datetime timestamp year yr ano month mes week semana day dia hour hora minute minuto "
    "quarter trimestre period periodo trend weekday wday season"
)
_CYCLE = "month mes hour hora minute minuto quarter trimestre weekday wday season"


@lru_cache(4096)
def _words(name: str) -> set[str]:
    plain = unicodedata.normalize("NFD", name).encode("ascii", "ignore").decode()
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", plain)}


def _has(name: str, vocabulary: str) -> bool:
    return not _words(name).isdisjoint(vocabulary.split())


def names_a_unit(name: str) -> bool:
    """As "paciente" and "nome do paciente" do, and "tipo de paciente" does not."""
    stems = [word[:-2] for word in _words(name) if word.endswith("id") and len(word) >= 5]  # As in "famid".
    if _has(name, _ID) or any(unit.startswith(stem) for stem in stems for unit in _UNIT.split()):
        return True
    return _has(name, _UNIT) and _words(name) <= {*_UNIT.split(), *_FILLERS.split()}


def names_a_row(name: str) -> bool:
    return _has(name, f"{_ID} {_ROW}")


def names_a_time(name: str) -> bool:
    return _has(name, _TIME) and not _has(name, _ID)


def names_a_cycle(name: str) -> bool:
    return _has(name, _CYCLE)
