"""`python -m tests.benchmark [PART...]` prints the figures of docs/benchmarks.md, and more."""

import argparse
import os
import platform
import warnings
from importlib.metadata import version

import trama_py as tr

from .. import live
from . import audit, blocks, designs, explaining, files, folds, scoring, splits

OF_SPLITS = [splits.sizes, splits.shapes, splits.strategies, splits.footprint, designs.designs, designs.packages]
OF_GUARDS = [blocks.mark, blocks.guarding, audit.audit, audit.proofs, audit.spellings]
OF_MODELS = [folds.folds, scoring.report, blocks.models, blocks.functions, explaining.explaining, explaining.engines]
OF_TREES = [blocks.forests, blocks.forest_searches, blocks.tree_memory]
OF_FILES = [files.files, files.commands]
PARTS = {part.__name__: part for part in OF_SPLITS + OF_GUARDS + OF_MODELS + OF_TREES + OF_FILES}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"all by default: {', '.join(PARTS)}")
parser.add_argument("--plot", metavar="PNG", help="where the part `sizes` draws its chart")
given = parser.parse_args()

warnings.simplefilter("ignore", tr.TramaWarning)
libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "pandas", "pyarrow", "scikit-learn"))
print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {libraries}. R: {live.engine()[1]}")
for name in given.parts or PARTS:
    if name == "sizes":
        splits.sizes(given.plot)
    else:
        PARTS[name]()
