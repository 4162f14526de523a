"""R's plots take arguments for their looks, such as `tema`. Here the looks are set on the matplotlib axes."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from ..errors import error, listed
from ..language import say

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def refusing_appearance(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A keyword that `function` lacks gets an error that says how to style a plot, in place of a TypeError."""
    known = list(inspect.signature(function).parameters)

    @wraps(function)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if unknown := [name for name in kwargs if name not in known]:
            message = say(
                "{function} não aceita {unknown}. Os seus argumentos são {known}. Os de aparência do R, como `tema`, "
                'não existem aqui: ajuste o gráfico pelo matplotlib, como em .plot().set(title="Figura 1").',
                function=function.__name__,
                unknown=listed(unknown),
                known=listed(known, 20),
            )
            raise error("bad_param", message)
        return function(*args, **kwargs)

    return checked
