"""The language of all that the package says. Messages are written in Portuguese, and translated by gettext."""

import gettext
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from numbers import Number
from pathlib import Path
from string import Formatter

PORTUGUESE = "pt"
ENGLISH = "en"
LANGUAGES = (PORTUGUESE, ENGLISH)
VARIABLE = "TRAMA_IDIOMA"
CATALOGUES = Path(__file__).parent / "locale"

_SWAP_POINT_AND_COMMA = str.maketrans(",.", ".,")

_for_this_call: ContextVar[str | None] = ContextVar("language", default=None)


def current_language() -> str:
    """That of the running call, or else the user's choice, which `idioma` too keeps in the environment."""
    if language := _for_this_call.get():
        return language
    if os.environ.get(VARIABLE, "").strip().lower().startswith(ENGLISH):
        return ENGLISH
    return PORTUGUESE


@contextmanager
def speaking(language: str | None) -> Iterator[None]:
    """Use `language` inside the block, in this thread alone. None changes nothing."""
    token = _for_this_call.set(language or _for_this_call.get())
    try:
        yield
    finally:
        _for_this_call.reset(token)


def say(message: str, /, **values: object) -> str:
    """A whole sentence in the user's language, with `values` in its placeholders.

    A number with a format, as in "{share:.1%}" or "{rows:,}", is written as the language writes numbers. One with no
    format is left as Python writes it, since it may stand in code: "proporcao={share}".
    """
    translated = _translations(current_language()).gettext(message)
    return _LocalFormatter().vformat(translated, (), values)


def say_count(singular: str, plural: str, count: int, /, **values: object) -> str:
    """As `say`, for a sentence whose words depend on the placeholder `count`."""
    translated = _translations(current_language()).ngettext(singular, plural, int(count))
    return _LocalFormatter().vformat(translated, (), {"count": count, **values})


def to_say(message: str) -> str:
    """Put a constant in the catalogue. `say` translates it later, once the language is known."""
    return message


def local_number(value: object, spec: str = "") -> str:
    """`format(value, spec)`, with the language's decimal mark."""
    text = format(value, spec)
    if current_language() == PORTUGUESE:
        return text.translate(_SWAP_POINT_AND_COMMA)
    return text


class _LocalFormatter(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        if format_spec and isinstance(value, Number):
            return local_number(value, format_spec)
        return format(value, format_spec)


@cache
def _translations(language: str) -> gettext.NullTranslations:
    """The .po files are compiled as they are loaded, so no compiled copy can go stale."""
    translations = gettext.NullTranslations()
    for path in sorted((CATALOGUES / language).glob("*.po")):
        import polib

        compiled = polib.pofile(path).to_binary()
        translations.add_fallback(gettext.GNUTranslations(io.BytesIO(compiled)))
    return translations
