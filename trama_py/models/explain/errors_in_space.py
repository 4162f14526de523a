"""A linear fit's variances after a split in space: by blocks, by larger regions, or none at all."""

import numpy as np
import pandas as pd

from ...language import say, to_say
from ...splitting.designs.in_space import InSpace
from .robust import Sandwich, Variances

# Correlations between neighbours: one that may be ignored, and one that is too much among the last few regions.
_WEAK_CORRELATION, _CLEAR_CORRELATION = 0.1, 0.15
_FEW_REGIONS, _FEWEST_REGIONS = 5, 3


def variances_in_space(sandwich: Sandwich, design: InSpace) -> tuple[Variances | None, list[str]]:
    """While neighbouring blocks may have like residuals, they are merged four at a time."""
    units = design.clusters()
    cells = _cells(design, units)
    correlation, pairs = _neighbour_correlation(sandwich.residuals, units, cells)
    is_beyond_chance = correlation * np.sqrt(pairs) > 1.3  # Chance gives as much one time in ten.
    # A small map measures it poorly, so it may be a standard error higher. That matters less if few blocks touch.
    highest = correlation + np.sqrt(pairs) / max(pairs, len(cells))
    side = 1
    while highest > _WEAK_CORRELATION:
        merged, larger_cells = pd.factorize(cells.real // 2 + 1j * (cells.imag // 2))
        if len(larger_cells) < _FEW_REGIONS and is_beyond_chance and correlation > _CLEAR_CORRELATION:
            note = say(
                "Não há testes: os resíduos se parecem de um bloco a outro por quase todo o mapa, e um preditor sem "
                "efeito pareceria ter. Inclua preditores que expliquem essa tendência, como as coordenadas."
            )
            return None, [note]
        if len(larger_cells) < _FEWEST_REGIONS:
            break
        units, cells, side = merged[units], larger_cells, 2 * side
        # At twice the distance, a correlation falls at most to about its square.
        correlation = max(_neighbour_correlation(sandwich.residuals, units, cells)[0], max(correlation, 0) ** 2)
        highest = max(correlation, min(highest, 1) ** 2)
    note = to_say("Erros robustos (CR2) por {count} blocos do mapa.")
    if side > 1:
        note = to_say("Erros robustos (CR2) por {count} regiões de {side} × {side} blocos: vizinhos podem se parecer.")
    return sandwich.by_units(units), [say(note, count=len(cells), side=side)]


def _cells(design: InSpace, blocks: np.ndarray) -> np.ndarray:
    """Each block's place in the grid, as the complex number column + i row, counted from 0."""
    points = np.empty(blocks.max() + 1, complex)
    points[blocks] = design.points  # Any one point of each block.
    columns, rows = np.floor(points.real / design.recipe.bloco), np.floor(points.imag / design.recipe.bloco)
    return (columns - columns.min()) + 1j * (rows - rows.min())


def _neighbour_correlation(residuals: np.ndarray, units: np.ndarray, cells: np.ndarray) -> tuple[float, int]:
    """Moran's, between cells that share an edge, and the number of such pairs."""
    totals = np.bincount(units, residuals) / np.sqrt(np.bincount(units))
    to_the_right_and_above = np.r_[cells + 1, cells + 1j]
    neighbours = pd.Index(cells).get_indexer(pd.Index(to_the_right_and_above))
    products = (np.tile(totals, 2) * totals[neighbours])[neighbours >= 0]
    if not products.any():
        return 0.0, 0
    return float(products.mean() / np.square(totals).mean()), len(products)
