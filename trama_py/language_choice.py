"""`idioma`: the user's choice of language."""

import os

from .arguments import choice
from .language import LANGUAGES, VARIABLE, current_language


def idioma(codigo: str | None = None) -> str:
    """Set the language of messages, reports and plots to "pt" or "en". Returns the language in use.

    Names of arguments, columns and values never change.
    """
    if codigo is not None:
        # In the environment, the choice also reaches the processes that `n_jobs` starts.
        os.environ[VARIABLE] = choice("idioma", codigo, LANGUAGES)
    return current_language()
