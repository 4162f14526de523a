"""Every rule by which the guards tell evidence from coincidence, with its reason and its thresholds.

Each is a function of plain counts. A *twin* is an identical row.
"""

import math

import numpy as np

IMPROBABLE = 1e-9  # Across all the scores of all users, coincidence must stay a curiosity.
FEW_TWINS = 0.1
FEW_ROWS = 5
CONTINUOUS_COLUMNS = 2
REPEAT_MARGIN = 2  # Shares of repeats are estimates, so they count double.
SHARED_LABELS = 0.25
MAJORITY = 0.5
COPIED_SHARE = 0.01
COPIED_PATTERNS = 3
SMALLEST_FOLD = 0.05
UNSEEN_TWINS = 3  # What was never seen in n rows may yet happen to 3 in n.
UNLIKELY_TWIN, IMPOSSIBLE_TWIN = 1e-2, 1e-5


def improbable(hits: int, trials: int, chance: float) -> bool:
    """Whether the binomial tail from `hits` up is negligible. A geometric series bounds it from above."""
    if hits <= trials * chance:
        return False
    ways = math.lgamma(trials + 1) - math.lgamma(hits + 1) - math.lgamma(trials - hits + 1)
    first_term = ways + hits * math.log(chance) + (trials - hits) * math.log1p(-chance)
    ratio = (trials - hits) * chance / ((hits + 1) * (1 - chance))
    return first_term - math.log1p(-ratio) < math.log(IMPROBABLE)


def twins_are_rare(twin_share: float) -> bool:
    """Where many test rows have a twin in training, an honest imputed or synthetic row may well equal a test row."""
    return twin_share < FEW_TWINS


def is_the_whole_test(copies: np.ndarray, n_test: np.ndarray, n_train: np.ndarray) -> bool:
    """A sample of the training side can hit the test's very counts only if there are few of them."""
    unlike_training = copies > n_train if len(copies) < FEW_ROWS else copies != n_train
    return np.array_equal(copies, n_test) and bool(unlike_training.any())


def rows_cannot_coincide(distinct_rows: int, continuous_columns: int) -> bool:
    """Two continuous measures do not repeat together by chance. In a handful of rows any column looks continuous."""
    return distinct_rows > FEW_ROWS and continuous_columns >= CONTINUOUS_COLUMNS


def chance_of_a_twin(fitted_rows: int, repeated: float, crowding: float = 0) -> float:
    """A new row matches a fitted one about as often as rows repeat, and as the fitted ones fill a few-valued grid."""
    return 1 / fitted_rows + REPEAT_MARGIN * (repeated + crowding)


def is_few_valued(most_values: int, rows: int) -> bool:
    """If so, dropping duplicates hides how often rows coincide, and the grid of values must tell."""
    return most_values <= MAJORITY * rows


def whole_sides_share_labels(hits: int, rows: int) -> bool:
    """Honest sides that kept their labels share none, but two files with labels of their own can share a few."""
    return hits > max(2, SHARED_LABELS * rows)


def labels_name_the_same_rows(hits: int, shared_labels: int, repeated: float) -> bool:
    """Whether two tables are cut from one. A renumbered table lines up by itself only where its rows repeat."""
    return hits > 0 and hits == shared_labels and repeated < MAJORITY


def may_be_deduplicated_twins(hits: int, same_label: int, rows: int, renumbered: bool) -> bool:
    """Dropping duplicates on each side leaves twins across them and no sign of repeats, but under other labels."""
    if renumbered and hits >= MAJORITY * rows:
        return False
    return same_label < MAJORITY * hits


def repeats_are_the_tables_own(hits: int, rows: int, fitted_rows: int, fitted_repeated: float) -> bool:
    """Whether a test with no repeats of its own may be matched by repeats that preceded a random split.

    Those reach across it as often as within a side, and only a small test shows none. Later copies do neither.
    """
    expected_hits = fitted_repeated * rows
    expected_in_test = expected_hits * rows / fitted_rows
    has_enough_hits = 0 < expected_hits <= REPEAT_MARGIN * hits + 1
    has_too_many_hits = hits > REPEAT_MARGIN * expected_hits + FEW_ROWS
    return has_enough_hits and not has_too_many_hits and expected_in_test < REPEAT_MARGIN * FEW_ROWS


def fitted_the_test_alone(hits: int, fitted_distinct: int, repeated: float) -> bool:
    """However a resampler repeated them, rows that are all in a test with few repeats of its own came from it."""
    return hits == fitted_distinct and hits > REPEAT_MARGIN * FEW_ROWS and twins_are_rare(repeated)


def twins_are_copies(chances: np.ndarray, rows: int, train_rows: int, near_twins: float) -> np.ndarray:
    """Which of the test's distinct twins, each with its chance of being one, are too many for coincidence.

    Columns that go together make twins likelier than `chances` say, and show in the rate of `near_twins`. Rounded
    measures must also allow for a coincidence that leaves no such sign. A default value makes a twin or two.
    """
    for limit, unseen in ((UNLIKELY_TWIN, UNSEEN_TWINS / train_rows), (IMPOSSIBLE_TWIN, 0)):
        unlikely = chances < limit
        chance = unseen + REPEAT_MARGIN * max(near_twins, chances[unlikely].max(initial=1e-300))
        if unlikely.sum() >= COPIED_PATTERNS and improbable(int(unlikely.sum()), rows, chance):
            return unlikely
    return np.zeros(len(chances), bool)


def size_tells_a_fold(left_out: int, fitted: int, other_sizes: set[int]) -> bool:
    """Whether an array with as many rows as a fit left out must be those rows. A few, or a side's, may be any."""
    is_fold_sized = left_out > REPEAT_MARGIN * FEW_ROWS and left_out >= SMALLEST_FOLD * (left_out + fitted)
    return is_fold_sized and left_out not in other_sizes


def is_loaded_again(counts: np.ndarray) -> bool:
    """Whether every distinct row's count is a multiple of one number. By chance, at most half of them are even."""
    return bool(np.gcd.reduce(counts) > 1) and 0.5 ** len(counts) < IMPROBABLE


def copies_matter(copies: int, test_rows: int) -> bool:
    """Fewer move a score by less than its last digit, and most real tables have a few."""
    return copies >= max(FEW_ROWS, COPIED_SHARE * test_rows)
