"""One row's encoding, written out with its numbers. Each account ends in the value that the library gave."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from encoders.arrays import Floats
from encoders.lessons.toy import Example
from encoders.methods import mixed_model
from encoders.methods.names import Topics, numbered_runs, short_run_counter
from encoders.methods.statistics import estimated_smoothing
from encoders.methods.sums import Sums, level_sums
from encoders.methods.target_scores import james_stein_shrinkage, percentile_ranks
from encoders.methods.tree import best_depth, leaves_by_depth


def _n(value: Any) -> str:
    return f"{round(float(value), 3) + 0.0:.10g}".replace("-", "−")


def _list(values: Floats, between: str = ", ") -> str:
    return between.join(map(_n, values))


class _Row:
    def __init__(self, example: Example, row: int) -> None:
        self.training, self.book, self.row, self.values = (
            example.training,
            example.book,
            row,
            example.values[row],
        )
        self.column = self.training.column(*self.book.sources)
        self.rank, self.k = int(self.column.ranks[row]), self.column.k
        self.level, self.y = self.column.names[self.rank], self.training.target.values
        self.same = self.column.ranks == self.rank
        self.n, self.total, self.prior = int(self.same.sum()), self.y[self.same].sum(), self.y.mean()
        self.result = (
            _n(self.values[0])
            if len(self.values) == 1
            else f"[{_list(self.values[:8])}{', …' * (len(self.values) > 8)}]"
        )

    @cached_property
    def sums(self) -> Sums:
        return level_sums(self.column, self.training)[0]

    @property
    def ranked(self) -> str:
        return (
            f"The order is {' < '.join(self.column.names)}, so {self.level} has rank r = "
            f"{self.rank} of k = {self.k} levels."
        )

    @property
    def targets(self) -> str:
        return f"{self.level} has n = {self.n} rows, with targets {_list(self.y[self.same], ' + ')} = {_n(self.total)}."

    @property
    def companions(self) -> tuple[list[str], Floats]:
        other = self.training.columns()[1]
        return other.names, np.bincount(other.ranks[self.same], minlength=other.k).astype(float)

    def smoothed(self, m: float) -> str:
        return f"({_n(self.total)} + {_n(m)} × {_n(self.prior)}) / ({self.n} + {_n(m)})"

    def digits(self, base: int) -> str:
        powers = base ** np.arange(len(self.values))[::-1]
        return " + ".join(f"{_n(digit)}×{power}" for digit, power in zip(self.values, powers, strict=True))


def _label(row: _Row) -> list[str]:
    met = list(dict.fromkeys(row.column.names[rank] for rank in row.column.ranks))
    return [
        f"Reading down the table, the levels appear as {', '.join(met)}.",
        f"{met.index(row.level)} of them come before {row.level}.",
    ]


def _backward_difference(row: _Row) -> list[str]:
    terms = [f"{j}/{row.k}" if row.rank >= j else f"{j}/{row.k} − 1" for j in range(1, row.k)]
    return [row.ranked, f"Column j holds j/k once r reaches j, and j/k − 1 before: {', '.join(terms)}."]


def _polynomial(row: _Row) -> list[str]:
    centred = np.arange(row.k) - (row.k - 1) / 2
    linear = f"({row.rank} − {_n((row.k - 1) / 2)}) / √{_n(centred @ centred)}"
    return [
        row.ranked,
        f"Linear: centre the ranks and scale them to length 1: {linear}.",
        "Each higher degree is r², r³, … with the lower ones taken out.",
    ]


def _gray(row: _Row) -> list[str]:
    width = max(len(row.values), 1)
    return [
        row.ranked,
        f"{row.rank:0{width}b} XOR {row.rank >> 1:0{width}b} (r shifted right) = {row.rank ^ row.rank >> 1:0{width}b}",
    ]


def _hashing(row: _Row) -> list[str]:
    digest = hashlib.md5(row.level.encode()).hexdigest()
    return [
        f"md5({row.level}) = …{digest[-8:]}, in hexadecimal.",
        f"That number mod {len(row.values)} is {int(digest, 16) % len(row.values)}, the bucket counted from 0.",
    ]


def _leave_one_out(row: _Row) -> list[str]:
    if row.n == 1:
        return [row.targets, "There is no other row, so it gets the overall mean."]
    return [
        row.targets,
        f"Take out this row's own target: ({_n(row.total)} − {_n(row.y[row.row])}) / ({row.n} − 1)",
    ]


def _catboost(row: _Row) -> list[str]:
    arrival = row.training.arrival[0].tolist()
    earlier = [other for other in arrival[: arrival.index(row.row)] if row.same[other]]
    return [
        f"Shuffled, the rows arrive as {', '.join(str(other + 1) for other in arrival)}.",
        f"Earlier rows with {row.level}: {', '.join(str(other + 1) for other in earlier) or 'none'}. "
        f"The overall mean is {_n(row.prior)}.",
        f"({_n(row.y[earlier].sum())} + 1 × {_n(row.prior)}) / ({len(earlier)} + 1)",
    ]


def _m_estimate(row: _Row) -> list[str]:
    m = estimated_smoothing(row.sums)
    return [
        row.targets,
        f"The overall mean is {_n(row.prior)}, and the levels' spread suggests m = {_n(m)}.",
        row.smoothed(m),
    ]


def _ordered_target(row: _Row) -> list[str]:
    means = sorted(zip(row.sums.mean().round(9), row.column.names, strict=False))
    return [
        "Levels by mean target: " + ", ".join(f"{name} {_n(mean)}" for mean, name in means) + ".",
        f"Count the place of {row.level} from 0; ties share the average place.",
    ]


def _woe(row: _Row) -> list[str]:
    rate = (row.total + 2 * row.prior) / (row.n + 2)
    return [
        row.targets,
        f"p = {row.smoothed(2)} = {_n(rate)}",
        f"ln({_n(rate)} / {_n(1 - rate)}) − ln({_n(row.prior)} / {_n(1 - row.prior)})",
    ]


def _count_target(row: _Row) -> list[str]:
    trust = special.expit((row.n - 20) / 10)
    rate = trust * row.total / row.n + (1 - trust) * row.prior
    return [
        row.targets,
        f"w = 1 / (1 + exp((20 − {row.n}) / 10)) = {_n(trust)}",
        f"p = {_n(trust)} × {_n(row.total / row.n)} + {_n(1 - trust)} × {_n(row.prior)} = {_n(rate)}",
        f"ln({_n(rate)} / {_n(1 - rate)}) − ln({_n(row.prior)} / {_n(1 - row.prior)})",
    ]


def _tree(row: _Row) -> list[str]:
    depth, ordinal = best_depth(row.column, row.training), bool(row.column.feature.ranked)
    leaves = leaves_by_depth(row.sums, depth, keep_order=ordinal)[-1]
    targets = row.y[np.isin(row.column.ranks, next(leaf for leaf in leaves if row.rank in leaf))]
    drawn = " | ".join(", ".join(row.column.names[rank] for rank in leaf) for leaf in leaves)
    return [
        f"The levels stand {'in their order' if ordinal else 'by mean target'}, and inner folds choose depth {depth}.",
        f"Each cut removes the most squared error, which leaves {drawn}.",
        f"The mean target in the leaf of {row.level}: ({_list(targets, ' + ')}) / {len(targets)}",
    ]


def _james_stein(row: _Row) -> list[str]:
    pull, within = james_stein_shrinkage(row.sums)[row.rank], row.sums.scatter[row.rank] / max(row.n - 1, 1)
    return [
        row.targets,
        f"B = {_n(within)} / ({_n(within)} + {_n(row.sums.variance)}) × "
        f"{max(row.k - 3, 0)}/{max(row.k - 1, 1)} = {_n(pull)}",
        f"{_n(1 - pull)} × {_n(row.total / row.n)} + {_n(pull)} × {_n(row.prior)}",
    ]


def _percentile_rank(row: _Row) -> list[str]:
    ranks = percentile_ranks(row.y[None, :])[0]
    return [
        f"As percentile ranks, the targets are {_list(ranks)}.",
        f"For {row.level}: ({_list(ranks[row.same], ' + ')}) / {row.n}",
    ]


def _quantile(row: _Row) -> list[str]:
    own, overall = np.median(row.y[row.same]), np.median(row.y)
    return [
        f"The median of {_list(row.y[row.same])} is {_n(own)}; over all rows it is {_n(overall)}.",
        f"({row.n} × {_n(own)} + 1 × {_n(overall)}) / ({row.n} + 1)",
    ]


def _summary(row: _Row) -> list[str]:
    own, overall = np.quantile(row.y[row.same], [0.25, 0.75]), np.quantile(row.y, [0.25, 0.75])
    blends = [f"({row.n} × {_n(a)} + 1 × {_n(b)}) / ({row.n} + 1)" for a, b in zip(own, overall, strict=True)]
    return [
        f"The quartiles of {_list(row.y[row.same])} are {_list(own, ' and ')}; "
        f"over all rows they are {_list(overall, ' and ')}.",
        f"Lower: {blends[0]}",
        f"Upper: {blends[1]}",
    ]


def _glmm(row: _Row) -> list[str]:
    if row.training.target.task == "regression":
        ratio = mixed_model.variance_ratio(row.sums)
        kept = f"{row.n} × {_n(ratio)} / (1 + {row.n} × {_n(ratio)})"
        return [
            row.targets,
            f"The fitted variance ratio is {_n(ratio)}, so {kept} of the level's distance from the intercept is kept.",
        ]
    variance = 1 / mixed_model.level_precision(row.sums)
    if variance == 0:
        return [row.targets, "The levels cannot be told from noise, so every effect is 0."]
    expected = row.total - row.values[0] / variance
    return [
        row.targets,
        f"The fit settles on a variance of {_n(variance)} between levels, and expects {_n(expected)} positives here.",
        f"The effect is the variance times the surprise: {_n(variance)} × ({_n(row.total)} − {_n(expected)})",
    ]


def _meetings(row: _Row) -> str:
    return (
        f"{row.level} meets "
        + ", ".join(f"{name} {_n(count)}×" for name, count in zip(*row.companions, strict=True))
        + "."
    )


def _group_svd(row: _Row) -> list[str]:
    other = row.training.columns()[1]
    table = np.zeros((row.k, other.k))
    np.add.at(table, (row.column.ranks, other.ranks), 1)
    direction = np.abs(np.linalg.svd(table)[2][0])
    products = " + ".join(f"{_n(count)}×{_n(weight)}" for count, weight in zip(table[row.rank], direction, strict=True))
    return [
        _meetings(row),
        f"The leading direction of the whole table of counts is [{_list(direction)}].",
        f"First value: {products}; the others likewise.",
    ]


def _group_entropy(row: _Row) -> list[str]:
    shares = row.companions[1][row.companions[1] > 0] / row.n
    return [
        _meetings(row),
        " ".join(f"− {_n(share)} ln {_n(share)}" for share in shares) + f" = {_n(special.entr(shares).sum())}",
    ]


def _group2vec(row: _Row) -> list[str]:
    trained, other = row.book.details["network"], row.training.columns()[1]
    theirs = trained.network.weights["embeddings"][trained.index_of[other.feature.name][other.codes[row.row]]]
    return [
        f"Every vector starts near 1. Training ran {len(trained.network.curve)} epochs and "
        f"kept epoch {trained.network.best_epoch}.",
        f"The network sees products with the other column's vector, first {_n(row.values[0])} × "
        f"{_n(theirs[0])} = {_n(row.values[0] * theirs[0])}.",
        f"The code of {row.level} is its own vector.",
    ]


def _runs(name: str, size: int) -> list[str]:
    return [name[start : start + size] for start in range(len(name) - size + 1)]


def _string(row: _Row) -> list[str]:
    def runs(name: str) -> list[str]:
        return [run for word in name.lower().split() for run in _runs(f"_{word}_", 3)]

    shared = {name: len(set(runs(name)) & set(runs(row.level))) for name in row.column.names if name != row.level}
    return [
        f"Runs of three in {row.level}: {', '.join(runs(row.level))}; runs of four likewise.",
        "It shares " + ", ".join(f"{count} with {name}" for name, count in shared.items()) + ".",
        f"The runs are weighted by rarity and compressed to {len(row.values)} numbers.",
    ]


def _min_hash(row: _Row) -> list[str]:
    table = row.book.table(row.column.members)
    agreeing = {
        name: int((other == row.values).sum())
        for name, other in zip(row.column.names, table, strict=True)
        if name != row.level
    }
    return [
        f"Runs of two in {row.level}: {', '.join(_runs(row.level, 2)) or 'none'}; runs of three and four likewise.",
        f"Each of {len(row.values)} hash functions keeps its smallest value over the runs.",
        "Equal columns: " + ", ".join(f"{count} with {name}" for name, count in agreeing.items()) + ".",
    ]


def _similarity(row: _Row) -> list[str]:
    runs = numbered_runs()
    own = set(runs(row.level))
    others = {name: set(runs(name)) for name in row.column.names}
    return [
        f"With a space at each end, {row.level} has {len(own)} runs of two, three or four characters.",
        "Runs that both have, over runs that either has:",
        *(f"  {name}: {len(own & theirs)} / {len(own | theirs)}" for name, theirs in others.items()),
    ]


def _gap(row: _Row) -> list[str]:
    reader = row.book.from_names
    if not isinstance(reader, Topics):
        return ["No name has two characters, so there are no runs to make topics of."]
    runs, strongest = len(short_run_counter().build_analyzer()(row.level)), int(row.values.argmax())
    given = 2 * reader.scale * row.values[strongest] - 0.1
    return [
        f"{row.level} has {runs} runs of two, three or four characters, and each topic is a set of chances for runs.",
        f"Each run is shared out by how well the topics explain it. Topic {row.book.suffixes[strongest]} "
        f"gets the most, {_n(given)} of the {runs}.",
        f"Add the prior's 0.1 and divide by the average name's runs: ({_n(given)} + 0.1) / {_n(2 * reader.scale)}",
    ]


def _multi_hot(row: _Row) -> list[str]:
    held = [item for item, flag in zip(row.book.suffixes, row.values, strict=True) if flag]
    return [
        f"The items in the table are {', '.join(row.book.suffixes)}.",
        f"{row.level} holds {' and '.join(held)}.",
    ]


_ACCOUNTS: dict[str, Callable[[_Row], list[str]]] = {
    "label": _label,
    "ordinal": lambda row: [row.ranked],
    "backward_difference": _backward_difference,
    "helmert": lambda row: [
        row.ranked,
        f"Column j holds 0 while j < {row.rank}, j at j = {row.rank}, and −1 after.",
    ],
    "polynomial": _polynomial,
    "thermometer": lambda row: [row.ranked, f"The first r + 1 = {row.rank + 1} of {row.k} flags are on."],
    "one_hot": lambda row: [row.ranked, f"Only flag r + 1 = {row.rank + 1} of {row.k} is on."],
    "dummy": lambda row: [
        row.ranked,
        f"Flag {row.rank} of {row.k - 1} is on." if row.rank else "It is the reference, so no flag is on.",
    ],
    "effect": lambda row: [
        row.ranked,
        f"Flag {row.rank} of {row.k - 1} is on." if row.rank else "It is the reference, so every column is −1.",
    ],
    "binary": lambda row: [row.ranked, f"{row.rank} = {row.digits(2)}"],
    "base_n": lambda row: [row.ranked, f"In base 3, {row.rank} = {row.digits(3)}"],
    "gray": _gray,
    "hashing": _hashing,
    "count": lambda row: [f"{row.level} is in rows {_list(np.flatnonzero(row.same) + 1.0)}: that is {row.n} of them."],
    "frequency": lambda row: [f"{row.level} is in {row.n} of {len(row.y)} rows.", f"{row.n} / {len(row.y)}"],
    "target": lambda row: [row.targets, f"{_n(row.total)} / {row.n}"],
    "leave_one_out": _leave_one_out,
    "catboost": _catboost,
    "m_estimate": _m_estimate,
    "ordered_target": _ordered_target,
    "woe": _woe,
    "count_target": _count_target,
    "james_stein": _james_stein,
    "percentile_rank": _percentile_rank,
    "quantile": _quantile,
    "summary": _summary,
    "glmm": _glmm,
    "tree": _tree,
    "group_svd": _group_svd,
    "group_entropy": _group_entropy,
    "group2vec": _group2vec,
    "string": _string,
    "min_hash": _min_hash,
    "multi_hot": _multi_hot,
    "similarity": _similarity,
    "gap": _gap,
}


def worked(example: Example, row: int) -> list[str]:
    chosen = _Row(example, row)
    return [*_ACCOUNTS[example.book.encoder](chosen), f"x = {chosen.result}"]
