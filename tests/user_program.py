"""What a user's type checker must see. CI runs mypy on this file, where an ignore that is not needed is an error."""

from typing import assert_type

import pandas as pd

import trama_py as tr

table = assert_type(tr.ler("dados.csv"), pd.DataFrame)
split = assert_type(tr.tr_ml_split(table, "y"), tr.SplitResult)
assert_type(tr.desmarcar(split.treino), pd.DataFrame)
assert_type(tr.desmarcar(split.treino["y"]), pd.Series)
assert_type(tr.origem(split.teste), tr.Mark | None)
assert_type(tr.tr_ml_cart(split.treino, "y"), tr.Model)
assert_type(tr.proteger(object()).permitir_treino, bool)
tr.tr_ml_splt(table, "y")  # type: ignore[attr-defined]
tr.tr_ml_split("dados.csv", "y")  # type: ignore[arg-type]
