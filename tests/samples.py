"""A table with an awkward value of every type that files must carry."""

import datetime as dt

import numpy as np
import pandas as pd


def awkward():
    def cycle(*values):
        return [values[row % len(values)] for row in range(24)]

    return pd.DataFrame(
        {
            "y": cycle("sim", "não"),
            "real": cycle(0.1 + 0.2, -0.0, 5e-324, 1e308, np.inf, np.nan, 1 / 3),
            "redondo": cycle(1.0, 2.0),
            "inteiro": np.arange(24, dtype="int32"),
            "com falha": pd.array(cycle(2**40, None, -1), "Int64"),
            "lógico": pd.array(cycle(True, False, None), "boolean"),
            "texto": cycle("=1+1", "", "NA", None, " a ", 'a,"b";\tc', "x\r\ny", "007", "😀", "_x0041_\x1f", "#N/A"),
            "parece número": cycle("1", "2.50"),
            "fator": pd.Categorical(cycle("b", None, "a"), ["sem uso", "b", "a"], ordered=True),
            "código": pd.Categorical(cycle(1, 100000)),
            "dia": pd.to_datetime(cycle("2024-01-02", None, "1800-12-25")),
            "data": cycle(dt.date(2024, 2, 1), None),
            "hora": pd.to_datetime(cycle("2024-01-02 00:00:00.0", "2024-01-02 10:00:00.123456", None)),
            "fuso": pd.to_datetime(cycle("2018-02-18 01:30", "2018-02-18 02:30", None), utc=True).tz_convert(
                "America/Sao_Paulo"
            ),
            "espera": pd.to_timedelta(cycle("1.5s", None, "-3 days")),
            "vazio": cycle(None),
        }
    )
