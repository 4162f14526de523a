"""Square blocks of a map, drawn as groups, with a margin around the test's rows."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ...errors import TramaError, error, listed, shown
from ...language import say, to_say
from ...mark.facts import Recipe
from ...mark.mark import TRAIN
from ...mark.plane import Points, block_hashes, by_an_edge, near
from ...mark.units import Blocks, ends_of, points_of
from ...rows.stream import Stream
from ...table.column import Column
from ...table.frames import Columns, check_complete, find_column
from ...table.kinds import kind_name
from ..cuts_and_lengths import as_number
from ..prepared import Draw
from ..strata import Response
from .base import Advice, Fold, FoldLimit, RowsByRole
from .by_group import ByGroup

_LARGEST_COORDINATE = 1e100  # Its square is still a number.
_OWN_UNIT = to_say(
    "`bloco` e `margem` estão na unidade das próprias coordenadas. Se elas são graus, projete-as antes em metros, "
    "por exemplo com geopandas: pontos.to_crs(pontos.estimate_utm_crs()).get_coordinates()."
)


class InSpace(ByGroup):
    needs = ("coordenadas", "bloco")
    takes = ("validacao", "margem", "coordenadas", "bloco")

    @staticmethod
    def _checked(recipe: Recipe, columns: Columns) -> Recipe:
        names = tuple(dict.fromkeys(find_column("coordenadas", name, columns) for name in recipe.coordenadas))
        if len(names) != 2:
            message = say(
                'A divisão espacial pede duas colunas e o lado do bloco: tr_ml_split(..., coordenadas=("x", "y"), '
                "bloco=1000). As colunas são: {columns}.",
                columns=listed(columns),
            )
            raise error("bad_param" if names else "blank_param", message)
        for name in names:
            _check_coordinate(name, columns[name])
        side, margin = as_number(recipe.bloco), as_number(recipe.margem)
        if side is None or side <= 0:
            raise _length_error("bad_param", say("Informe em `bloco` o lado de cada bloco, um número maior que 0."))
        if margin is None or margin < 0:
            message = say(
                "`margem` deve ser uma distância, um número não negativo, mas veio {given}.", given=shown(recipe.margem)
            )
            raise _length_error("bad_param", message)
        return replace(recipe, coordenadas=names, bloco=side, margem=margin)

    @cached_property
    def points(self) -> Points:
        return points_of(*self.columns.values())

    @cached_property
    def _by_an_edge(self) -> np.ndarray:
        return by_an_edge(self.points, self.recipe.bloco, float(self.recipe.margem))

    def _hashes(self, rows: np.ndarray | slice) -> np.ndarray:
        return block_hashes(self.points[rows], self.recipe.bloco)

    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        if self.groups[1] < 2:
            message = say(
                "Com bloco={side}, todas as linhas caem num único bloco. Diminua `bloco`.", side=self.recipe.bloco
            )
            raise _length_error("bad_groups", message)
        return self._with_margin(super().draw(response, share, stream), "bad_param")

    def _in_margin(self, training: np.ndarray, held_out: np.ndarray) -> np.ndarray:
        """A mask over `training`. The sides share no block, so only points by an edge can be near each other."""
        candidates = self._by_an_edge[training]
        others = self.points[held_out[self._by_an_edge[held_out]]]
        in_margin = np.zeros(len(training), bool)
        in_margin[candidates] = near(self.points[training[candidates]], others, float(self.recipe.margem))
        return in_margin

    def _with_margin(self, draw: Draw, cause: str) -> Draw:
        if self.recipe.margem:
            draw = draw.without(self._in_margin(draw.train, draw.test))
        if not len(draw.train):
            message = say(
                "Com margem={margin}, não sobra linha de treino. Diminua `margem`, ou divida com um `bloco` maior.",
                margin=self.recipe.margem,
            )
            raise _length_error(cause, message)
        return draw

    def unit(self, draw: Draw, training: np.ndarray) -> Blocks:
        ends = ends_of(self.columns.values(), training)
        blocks = Blocks(self.names, ends=ends, side=self.recipe.bloco, margin=float(self.recipe.margem))
        return blocks.holding(self._hashes(self._one_row_a_group(draw.test)), self.points[draw.test])

    def advice(self, response: Response, sides: RowsByRole) -> Advice:
        advice = super().advice(response, sides)
        if self._dwarfs_the_data():
            fault = say("bloco={side} é maior que toda a área dos dados.", side=self.recipe.bloco)
            advice["unit"] = f"{fault} {say(_OWN_UNIT)}"
        in_margin = len(response) - sum(map(len, sides.values()))
        if in_margin > len(sides[TRAIN]):
            advice["margin"] = say(
                "Com margem={margin}, {count} linhas ficaram de fora, e o treino ficou com só {size} das {rows}. "
                "Diminua `margem`, ou aumente `bloco`.",
                margin=self.recipe.margem,
                count=in_margin,
                size=len(sides[TRAIN]),
                rows=len(response),
            )
        return advice

    def _for_absent_class(self, response: Response) -> str:
        return say("Diminua `bloco`, ou mude `proporcao` ou `seed`.")

    def _for_far_share(self, response: Response) -> str:
        return say("Os blocos têm números de linhas muito desiguais. Diminua `bloco`, ou mude `seed`.")

    def _dwarfs_the_data(self) -> bool:
        """Such a block still makes up to four, where the grid's lines cross the data."""
        if self.groups[1] > 4:
            return False
        return self.recipe.bloco > 2 * max(np.ptp(self.points.real), np.ptp(self.points.imag))

    def notes(self, response: Response) -> list[str]:
        return [say(_OWN_UNIT)]

    def keeps_unit(self, training: np.ndarray, validation: np.ndarray) -> bool:
        if not super().keeps_unit(training, validation):
            return False
        return not self.recipe.margem or not self._in_margin(training, validation).any()

    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit:
        return self.groups[1], say("os blocos")

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        draws = [self._with_margin(Draw(*fold), "bad_folds") for fold in super()._folds(y, classes, count, stream)]
        return [(draw.train, draw.test) for draw in draws]


def _check_coordinate(name: str, column: Column) -> None:
    check_complete(name, column)
    if column.kind != "number":
        fault = say(
            "`coordenadas` pede números, mas a coluna {name} é {kind}.",
            name=shown(name),
            kind=kind_name(column.kind),
        )
    elif (np.abs(column.numbers()) >= _LARGEST_COORDINATE).any():
        fault = say("`coordenadas` pede números, mas a coluna {name} tem valores infinitos.", name=shown(name))
    else:
        return
    way_out = say("Converta-a com pandas.to_numeric, e remova as linhas sem posição.")
    raise error("bad_param", f"{fault} {way_out}")


def _length_error(cause: str, message: str) -> TramaError:
    """The usual cause is a length in metres beside coordinates in degrees."""
    return error(cause, f"{message} {say(_OWN_UNIT)}")
