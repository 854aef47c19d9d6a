"""Does a column relate to the target at all? A permutation test on the target's percentile ranks."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from encoders.arrays import Floats
from encoders.methods.target_scores import percentile_ranks
from encoders.table.dataset import Dataset

MOST_SHUFFLES = 10_000
MOST_ROWS = 100_000
_SHUFFLED_CELLS = 50_000_000  # larger tables get fewer shuffles, down to what the correction needs
_CELLS_AT_ONCE = 2_000_000


def p_text(p_value: float, at_most: bool = False) -> str:
    """A value that is only a bound gets a "<", and is rounded up."""
    if at_most or p_value < 0.001:
        return f"< {math.ceil(round(p_value * 1000, 9)) / 1000 or 0.001:.3f}"
    return f"{p_value:.{3 if p_value < 0.1 else 2}f}"


def format_p(p_value: float, at_most: bool = False) -> str:
    text = p_text(p_value, at_most)
    return f"p {text}" if at_most or p_value < 0.001 else f"p = {text}"


@dataclass(frozen=True, eq=False)
class Statistic:
    observed: float
    shuffled: Floats

    @property
    def reached(self) -> int:
        return int((self.shuffled >= self.observed * (1 - 1e-9)).sum())

    @property
    def p_value(self) -> float:
        """The share of runs, the observed one included, that reach the observed value."""
        return (self.reached + 1) / (len(self.shuffled) + 1)

    @property
    def at_floor(self) -> bool:
        """No shuffle got there, so the p-value is only the least that this many can show."""
        return self.reached == 0

    @property
    def is_plain(self) -> bool:
        """More shuffles would not change the answer: chance often gets there, or never comes near."""
        return self.reached >= 500 or self.observed > self.shuffled.max() + 5 * self.shuffled.std()


@dataclass(frozen=True, eq=False)
class Association:
    column: str
    level_means: dict[str, float]  # mean percentile rank; of the first class, for a multiclass target
    range: Statistic  # the largest level mean less the smallest
    weighted: Statistic  # the level means' spread, weighted by their rows; it keeps its power with rare levels
    adjusted_p_value: float  # the weighted statistic's, allowing for the number of columns (Holm)
    rows: int

    @property
    def adjusted_p_text(self) -> str:
        return p_text(self.adjusted_p_value, at_most=self.weighted.at_floor)

    @property
    def related(self) -> bool:
        return bool(self.adjusted_p_value <= 0.05)


def associations(dataset: Dataset, seed: int = 0) -> list[Association]:
    if not dataset.features:
        return []
    random = np.random.default_rng([seed, 5])
    dataset = dataset.sample(MOST_ROWS, seed)
    rows, ranks = dataset.rows, percentile_ranks(dataset.required_target.columns) - 50
    present, averaging, shares = [], [], []
    for feature in dataset.features:
        codes, position, counts = np.unique(feature.codes, return_inverse=True, return_counts=True)
        present.append(codes)
        shares.append(counts / rows)
        averaging.append(sparse.csr_array((1 / counts[position], (position, np.arange(rows)))))

    def measure(column: int, outcomes: Floats) -> Floats:
        """`outcomes` is rows × runs × target columns. Returns both statistics for each run."""
        means = (averaging[column] @ outcomes.reshape(rows, -1)).reshape(-1, *outcomes.shape[1:])
        spread = np.sqrt(np.tensordot(shares[column], means**2, axes=1).mean(axis=1))
        return np.array([np.ptp(means, axis=0).max(axis=1), spread])

    columns = range(len(dataset.features))
    observed = [measure(column, ranks.T[:, None, :])[:, 0] for column in columns]
    shuffled: list[list[Floats]] = [[] for _ in columns]

    def statistics(column: int) -> list[Statistic]:
        return [Statistic(*pair) for pair in zip(observed[column], np.hstack(shuffled[column]), strict=True)]

    fewest = int(np.clip(_SHUFFLED_CELLS // 5 // ranks.size, 200, 1_000))
    fewest = min(max(fewest, 25 * len(columns)), MOST_SHUFFLES)
    most = int(np.clip(_SHUFFLED_CELLS // ranks.size, fewest, MOST_SHUFFLES))
    open_columns, done = list(columns), 0
    while open_columns and done < most:
        runs = min(int(np.clip(_CELLS_AT_ONCE // ranks.size, 1, 500)), most - done)
        orders = random.permuted(np.tile(np.arange(rows), (runs, 1)), axis=1)
        outcomes = ranks.T.take(orders.T, axis=0)
        for column in open_columns:
            shuffled[column].append(measure(column, outcomes))
        done += runs
        if done >= fewest:
            open_columns = [column for column in open_columns if not all(each.is_plain for each in statistics(column))]

    tested = [statistics(column) for column in columns]
    from statsmodels.stats.multitest import multipletests  # slow to import, and few callers come this way

    adjusted = multipletests([weighted.p_value for _, weighted in tested], method="holm")[1]
    found = []
    for column, feature in enumerate(dataset.features):
        labels = feature.labels
        means = dict(zip((labels[code] for code in present[column]), averaging[column] @ ranks[0] + 50, strict=True))
        found.append(Association(feature.name, means, tested[column][0], tested[column][1], adjusted[column], rows))
    return found
