"""The mark: what a table is to a split. It is immutable, and changes only by the transitions named here."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

from ..language import say
from ..rows.fingerprints import to_hex
from .facts import SplitFacts
from .units import Unit

TRAIN, VALIDATION, TEST = ROLES = "treino", "validacao", "teste"


@dataclass(frozen=True, repr=False)
class Mark:
    """A table's place in a split. `papel`, `divisao`, `colunas` and `to_dict()` are R's view of it."""

    papel: str
    splits: tuple[SplitFacts, ...]  # The outermost first. A validation side comes of a second split.
    grown: bool = False  # Some step multiplied its rows.
    mixed: bool = False  # It has met rows from outside its side.
    stack: bool = False  # It holds test rows beside others.
    row_roles: str = ""  # For a stack, each row's role, packed. Empty once rows can no longer be followed.
    pooled: tuple[str, ...] = ()  # The identities of other splits whose same side was stacked with this one.
    unseen: bool = False  # Its predictions are by a model that was fitted without these rows.
    met_validation: bool = False  # Rows from outside that fall in the validation side's unit were added.

    @property
    def tested(self) -> tuple[SplitFacts, ...]:
        """The splits whose test no fit may see."""
        return tuple(split for split in self.splits if not split.is_validation)

    @property
    def split(self) -> SplitFacts:
        """The split that R would say the table is a side of."""
        return self.splits[-1] if self.papel == VALIDATION else self.tested[-1]

    @property
    def unit(self) -> Unit | None:
        """That of the nearest split that holds out more than rows. Inner splits and folds keep to it."""
        for split in reversed(self.splits):
            if unit := split.unit or split.recipe.bare_unit():
                return unit
        return None

    @property
    def kinds(self) -> dict[str, str]:
        """The kind of each column that any of the splits had."""
        return {name: kind for split in self.splits for name, kind in split.kinds.items()}

    @property
    def leaks(self) -> list[tuple[str, ...]]:
        return [leak for split in self.splits for leak in split.leaks]

    @property
    def is_training(self) -> bool:
        return self.papel == TRAIN and not self.stack

    @property
    def side_size(self) -> int | None:
        """The rows that this side had at the split, if known."""
        return self.splits[-1].train_size if self.papel == TRAIN else self.split.test_size

    @property
    def pristine(self) -> bool:
        """Whether it has only lost rows since the split, for all that pandas has told us."""
        return not (self.mixed or self.grown)

    @property
    def divisao(self) -> str:
        return self.split.id

    @property
    def colunas(self) -> list[str]:
        return list(self.split.kinds)

    @property
    def role_in_r(self) -> str:
        return TRAIN if self.papel == TRAIN else TEST

    @property
    def identities(self) -> set[str]:
        return {*(split.identity for split in self.splits), *self.pooled}

    def is_related_to(self, other: "Mark") -> bool:
        """Whether the two have a split in common."""
        return not self.identities.isdisjoint(other.identities)

    def to_dict(self) -> dict[str, Any]:
        """R's attribute `tr_ml_origem`."""
        prints, n_test, n_train = self.split.rows
        teste = {"impressao": to_hex(prints), "n_teste": n_test.tolist(), "n_treino": n_train.tolist()}
        return {"papel": self.role_in_r, "divisao": self.divisao, "colunas": self.colunas, "teste": teste}

    def __repr__(self) -> str:
        values = {"role": self.papel, "id": self.divisao, "rows": self.tested[-1].test_size}
        if self.stack:
            return say("<{role} da divisão {id}, empilhada com outras linhas; {rows} linhas de teste>", **values)
        return say("<{role} da divisão {id}; {rows} linhas de teste>", **values)

    @classmethod
    def of_side(cls, role: str, split: SplitFacts, parent: "Mark | None" = None) -> "Mark":
        """A side of `split`, which divided a table marked `parent`."""
        if parent is None:
            return cls(role, (split,))
        above = parent.splits if parent.papel == TRAIN else parent.tested
        return cls(role, (*above, split), mixed=parent.mixed, pooled=parent.pooled if role == TRAIN else ())

    def multiplied(self) -> Self:
        return replace(self, grown=True)

    def met_outsiders(self) -> Self:
        return replace(self, mixed=True)

    def met_validation_unit(self) -> Self:
        return replace(self, mixed=True, met_validation=True)

    def pooled_with(self, identities: Iterable[str]) -> Self:
        others = tuple(sorted({*self.pooled, *identities} - {split.identity for split in self.splits}))
        return replace(self, mixed=self.mixed or bool(others), pooled=others)

    def as_stack(self, row_roles: str = "") -> Self:
        """Test rows stand beside others. With no `row_roles`, nobody knows any longer which they are."""
        return replace(self, stack=True, mixed=True, row_roles=row_roles)

    def as_side(self, role: str) -> Self:
        """Only rows of one side are left."""
        return replace(self, papel=role, stack=False, row_roles="")

    def predicted(self, unseen: bool) -> Self:
        """The table alone cannot show later whether its model was fitted on it, so the mark takes note."""
        if self.papel == VALIDATION and not unseen:
            return replace(self, papel=TRAIN, splits=self.splits[:-1], unseen=False)
        return replace(self, unseen=unseen)

    def without_leaks(self) -> Self:
        return replace(self, splits=tuple(replace(split, leaks=()) for split in self.splits))

    def without_rows(self) -> Self:
        """All but what grows with the test, for a model, or a file that has no room for more."""
        return replace(self, splits=tuple(split.without_rows() for split in self.splits), row_roles="")
