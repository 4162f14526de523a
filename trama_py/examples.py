"""The example tables, from R's `datasets`."""

from pathlib import Path

import pandas as pd

from .arguments import choice

EXAMPLES = ("iris", "iris_binaria", "mtcars")


def tr_ml_example(nome: str = "iris") -> pd.DataFrame:
    """R's `iris`, `iris_binaria` (iris without setosa) or `mtcars` (with the car's name in `modelo`)."""
    name = choice("nome", nome, EXAMPLES)
    table = pd.read_csv(Path(__file__).parent / "data" / f"{name.split('_')[0]}.csv")
    if name == "mtcars":
        return table.astype(dict.fromkeys(table.columns[1:], float))
    if name == "iris_binaria":
        table = table[table["Species"] != "setosa"].reset_index(drop=True)
    return table.astype({"Species": "category"})
