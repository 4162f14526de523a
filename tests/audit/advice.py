"""Runs the code that a finding prints."""

import re

import pandas as pd

import trama_py as tr


def follow(message, data):
    """The split that `message` advises, after any line that it asks for first; or None if it advises none."""
    call = re.search(r"tr_ml_split\(dados.*?\)(?=\.$|\. |, em que)", message)
    if not call:
        return None
    names = {"tr_ml_split": tr.tr_ml_split, "pd": pd, "dados": data.copy()}
    if line := re.search(r"com (dados\[.*), e use ", message):
        exec(line[1], names)
    return eval(call[0], names)
