"""A linear fit's variances after a split in space: by blocks, or by larger regions."""

import numpy as np
import pandas as pd

from ...language import say, to_say
from ...splitting.designs.in_space import InSpace
from .robust import Sandwich, Variances

_WEAK_CORRELATION = 0.1  # Between neighbours. It may be ignored.
_FEWEST_REGIONS = 3
_FREEDOM_OF_A_TREND = 2
_HIDDEN_TREND = 5  # Blocks may differ this many times more than their residuals show, as the fit absorbs a trend.
_NOTABLE_TREND = 0.5


def variances_in_space(sandwich: Sandwich, design: InSpace) -> tuple[Variances, list[str]]:
    """With what to tell the reader."""
    blocks = design.clusters()
    cells = _cells(design, blocks)
    sizes, totals = np.bincount(blocks), np.bincount(blocks, sandwich.residuals)
    regions, side = _regions(totals, sizes, cells)
    note = to_say("Erros robustos (CR2) por {count} blocos do mapa.")
    if side > 1:
        note = to_say("Erros robustos (CR2) por {count} regiões de {side} × {side} blocos: vizinhos podem se parecer.")
    notes = [say(note, count=regions.max() + 1, side=side)]

    # A map shows a trend only once, however many regions it has.
    values, freedom = sandwich.by_units(regions[blocks])
    trends = _trend_shares(sandwich, blocks, cells)
    freedom = np.maximum(1 / (1 / freedom + trends**2 / _FREEDOM_OF_A_TREND), 1)
    if (trends[1:] > _NOTABLE_TREND).any():
        notes.append(say("Um termo que varia devagar pelo mapa todo tem menos graus de liberdade: é uma só tendência."))
    return Variances(values, freedom), notes


def _regions(totals: np.ndarray, sizes: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, int]:
    """Each block's region, and a region's side in blocks. Neighbours that may be alike are merged four at a time."""
    regions, side = np.arange(len(cells)), 1
    correlation, pairs = _neighbour_correlation(totals / np.sqrt(sizes), cells)
    # A small map measures it poorly, so it may be a standard error higher. That matters less if few blocks touch.
    correlation += np.sqrt(pairs) / max(pairs, len(cells))
    while correlation > _WEAK_CORRELATION:
        merged, cells = pd.factorize(cells.real // 2 + 1j * (cells.imag // 2))
        if len(cells) < _FEWEST_REGIONS:
            break
        regions, side = merged[regions], 2 * side
        measured, _ = _neighbour_correlation(np.bincount(regions, totals) / np.sqrt(np.bincount(regions, sizes)), cells)
        correlation = max(measured, min(correlation, 1) ** 2)  # At twice the distance, it falls at most to its square.
    return regions, side


def _trend_shares(sandwich: Sandwich, blocks: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """For each term, how much of its variance rests on a quadratic surface over the map, beyond chance.

    Residuals cannot show a trend that such a term has absorbed. So this goes by the predictors.
    """
    sizes = np.bincount(blocks)
    roots = np.sqrt(sizes)
    east, north = cells.real, cells.imag
    surface = np.column_stack([np.ones(len(cells)), east, north, east**2, east * north, north**2]) * roots[:, None]
    influence = sandwich.influence(blocks) / roots[:, None]
    slopes, _, rank, _ = np.linalg.lstsq(surface, influence, rcond=None)
    between = np.square(influence).sum(axis=0)
    level = np.square(roots @ influence) / sizes.sum()  # Only the intercept has one.
    on_surface = (np.square(surface @ slopes).sum(axis=0) - level) / between
    by_chance = (rank - 1) / (len(cells) - 1)
    beyond_chance = (on_surface - by_chance) / (1 - by_chance) if rank < len(cells) else on_surface

    of_blocks = _HIDDEN_TREND * between * np.mean(np.bincount(blocks, sandwich.residuals) ** 2 / sizes)
    of_rows = (sandwich.plain_variances - between) * np.mean(sandwich.residuals**2)
    return np.nan_to_num(beyond_chance * of_blocks / (of_blocks + of_rows)).clip(0, 1)


def _cells(design: InSpace, blocks: np.ndarray) -> np.ndarray:
    """Each block's place in the grid, as the complex number column + i row, counted from 0."""
    points = np.empty(blocks.max() + 1, complex)
    points[blocks] = design.points  # Any one point of each block.
    columns, rows = np.floor(points.real / design.recipe.bloco), np.floor(points.imag / design.recipe.bloco)
    return (columns - columns.min()) + 1j * (rows - rows.min())


def _neighbour_correlation(values: np.ndarray, cells: np.ndarray) -> tuple[float, int]:
    """Moran's, between cells that share an edge, and the number of such pairs."""
    to_the_right_and_above = np.r_[cells + 1, cells + 1j]
    neighbours = pd.Index(cells).get_indexer(pd.Index(to_the_right_and_above))
    products = (np.tile(values, 2) * values[neighbours])[neighbours >= 0]
    if not products.any():
        return 0.0, 0
    return float(products.mean() / np.square(values).mean()), len(products)
