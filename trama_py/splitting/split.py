"""`tr_ml_split`: check the arguments, draw the positions, mark the sides."""

from dataclasses import replace
from functools import partial

from .. import arguments
from ..errors import error, warn
from ..guards.fitting import check_split
from ..mark.access import typed_columns
from ..mark.carrier import MARK, marked
from ..mark.mark import TEST, TRAIN, Mark
from ..mark.stored import encode
from ..parallel import run_all
from ..rows.copies import describe_copies
from ..rows.stream import Stream
from ..table.frames import AnyTable, as_frame, check_complete, find_column
from .designs import DESIGNS, asked_recipe, design_of
from .designs.base import Design
from .folds import followed_recipe
from .prepared import Prepared
from .result import SplitResult


def tr_ml_split(
    dados: AnyTable,
    resposta: str = "",
    proporcao: float = 0.75,
    estratificar: bool = True,
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str = "",
    seed: int = 42,
) -> SplitResult:
    """Split a table into marked training and test sides, with the rows that R draws for the same seed.

    `proporcao` is the training side's share: of the rows, or of the groups under `estrategia="grupo"`.
    `estrategia` is "aleatoria" (the default, stratified by a text, category or boolean `resposta` unless
    `estratificar` is false), "temporal" (cut along the column `ordem`) or "grupo" (whole groups of `grupo`).
    A training side is split again as it was split before, unless `estrategia` is written out.
    """
    frame = as_frame(dados)
    columns = typed_columns(frame)
    response = find_column("resposta", resposta, columns, trim=False)
    parent = check_split(frame)
    share = arguments.share("proporcao", proporcao)
    seed = arguments.whole("seed", seed, 0)
    stratify = arguments.flag("estratificar", estratificar)
    if len(frame) < 2:
        raise error("empty_data", f"`dados` tem {len(frame)} linha(s). Para dividir, são precisas pelo menos 2.")
    check_complete(response, columns[response])
    recipe = asked_recipe(estrategia, ordem, grupo, [n for n in DESIGNS if n != "grupo_estratificado"])
    recipe = recipe or followed_recipe(parent, columns)
    recipe = replace(recipe, resposta=response, proporcao=share, estratificar=stratify, seed=seed)
    table = Prepared(marked(frame, None), columns, columns[response], parent)
    return split_prepared(table, design_of(recipe)(recipe, columns), share, seed)


def split_prepared(table: Prepared, design: Design, share: float, seed: int) -> SplitResult:
    cells, recipe = table.frame.size, design.recipe
    draw, _ = run_all([partial(design.draw, table, share, Stream(seed)), lambda: table.twins], cells)
    design.advise(table, draw)
    take_train, find_unit = partial(table.frame.take, draw.train), partial(design.unit, draw)
    (test, facts), train, unit = run_all([partial(table.test_side, draw), take_train, find_unit], cells)
    facts = replace(facts, recipe=recipe, unit=unit)
    if facts.copies:
        warn(describe_copies(facts.copies, facts.test_size))
    for role, side in ((TRAIN, train), (TEST, test)):
        side.attrs[MARK] = encode(Mark.of_side(role, facts, table.parent))
    stratified = design.stratifies(recipe, table.response.kind)
    return SplitResult(train, test, draw.train, draw.test, recipe.resposta, share, seed, stratified)
