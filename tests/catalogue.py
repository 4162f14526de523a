"""`python -m tests.catalogue [PART ...]` brings the English catalogue up to date with the source.

Each folder of the package is a part with a .po file of its own; the modules at the top make the part `core`.
New messages get an empty translation, to be written by hand, and those that are gone are removed.
"""

import ast
import sys
from pathlib import Path

import polib

from trama_py.language import CATALOGUES, ENGLISH

PACKAGE = CATALOGUES.parent
TEXTS_OF_CALL = {"say": 1, "to_say": 1, "say_count": 2}
# Folders that are large enough for their own folders to be parts.
DIVIDED = {"models"}
HEADER = {
    "Content-Type": "text/plain; charset=UTF-8",
    "Language": ENGLISH,
    "Plural-Forms": "nplurals=2; plural=(n != 1);",
}


def part_of(path):
    folders = path.relative_to(PACKAGE).parts[:-1]
    if not folders:
        return "core"
    return "-".join(folders[:2]) if folders[0] in DIVIDED else folders[0]


def messages_in(path):
    """Each message as a tuple: its text, or its singular and its plural."""
    calls = [node for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        texts = call.args[: TEXTS_OF_CALL.get(getattr(call.func, "id", None), 0)]
        if texts and all(isinstance(text, ast.Constant) for text in texts):
            yield tuple(text.value for text in texts)


def messages_by_part():
    parts = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        for message in messages_in(path):
            parts.setdefault(part_of(path), {})[message] = None
    return {part: list(messages) for part, messages in parts.items()}


def path_of(part):
    return Path(CATALOGUES, ENGLISH, f"{part}.po")


def translations_in(part):
    """From each message to its translation, both as tuples."""
    entries = polib.pofile(path_of(part)) if path_of(part).exists() else []
    translations = {}
    for entry in entries:
        if entry.msgid_plural:
            translations[entry.msgid, entry.msgid_plural] = (entry.msgstr_plural[0], entry.msgstr_plural[1])
        else:
            translations[entry.msgid,] = (entry.msgstr,)
    return translations


def write(part, translations):
    catalogue = polib.POFile(wrapwidth=120)
    catalogue.metadata = HEADER
    for message, english in translations.items():
        if len(message) == 2:
            entry = polib.POEntry(msgid=message[0], msgid_plural=message[1], msgstr_plural=dict(enumerate(english)))
        else:
            entry = polib.POEntry(msgid=message[0], msgstr=english[0])
        catalogue.append(entry)
    catalogue.save(path_of(part))


def update(part, messages):
    known = translations_in(part)
    translations = {message: known.get(message, ("",) * len(message)) for message in messages}
    write(part, translations)
    missing = sum(not all(english) for english in translations.values())
    print(f"{path_of(part).name}: {len(translations)} messages, {missing} to translate")


if __name__ == "__main__":
    for part, messages in messages_by_part().items():
        if part in sys.argv[1:] or not sys.argv[1:]:
            update(part, messages)
