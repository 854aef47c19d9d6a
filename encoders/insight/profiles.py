"""One column on its own: how the target differs between its levels, or between ranges of a number."""

from dataclasses import dataclass

import numpy as np

from encoders.arrays import Floats
from encoders.methods.axes import distinct_values, number_labels
from encoders.methods.catalogue import entry
from encoders.methods.sums import Sums, sums_of
from encoders.methods.target_scores import weight_of_evidence
from encoders.table.dataset import Dataset, Feature, Target
from encoders.table.ranges import are_counts, range_codes, range_labels, round_edges

_RANGES, _AT_EACH_END = 10, 6
MOST_GROUPS = 2 * _AT_EACH_END
_FEWEST_ROWS, _SMALLEST_SHARE = 20, 0.01  # a smaller group's mean is mostly luck, and says too much of its few rows


@dataclass(frozen=True)
class Group:
    name: str
    rows: int
    mean: float  # of the target, or the share of a class


@dataclass(frozen=True)
class Profile:
    about: str | None  # the class whose share is meant; of several, the one that differs most between the groups
    overall: float
    groups: tuple[Group, ...]  # a ranked column's in order; any other's highest and lowest, the highest first
    lowest: Group | None  # None unless two groups are large enough
    highest: Group | None
    information_value: float | None  # for two classes


def information_values(sums: Sums, smoothing: float) -> Floats:
    """Each level's part of the information value: its share of events less that of non-events, times its weight."""
    events = sums.mean() * sums.count
    others = sums.count - events
    return (events / max(events.sum(), 1) - others / max(others.sum(), 1)) * weight_of_evidence(sums, smoothing)


def in_ranges(name: str, values: Floats) -> Feature:
    """Return a number as an ordinal column: its values if they are few, or else about equally full ranges."""
    distinct = distinct_values(values)[0]
    if len(distinct) <= _RANGES:
        return Feature(name, tuple(number_labels(distinct.tolist())), np.searchsorted(distinct, values), len(distinct))
    edges = round_edges(values, _RANGES)
    return Feature(name, range_labels(edges, are_counts(distinct)), range_codes(edges, values), ranked=len(edges) + 1)


def _sums(feature: Feature, target: Target) -> list[Sums]:
    return [sums_of(feature.codes, feature.size, each, flags=bool(target.classes)) for each in target.columns]


def profile(feature: Feature, target: Target) -> Profile:
    by_class = _sums(feature, target)
    counts = by_class[0].count
    large = np.flatnonzero(counts >= max(_FEWEST_ROWS, _SMALLEST_SHARE * len(feature.codes)))
    shown = int(np.argmax([np.ptp(sums.mean()[large]) for sums in by_class])) if len(large) else 0
    sums, labels = by_class[shown], feature.labels
    means = sums.mean()
    groups = {code: Group(labels[code], int(counts[code]), float(means[code])) for code in large}
    by_mean = sorted(groups.values(), key=lambda group: group.mean) if len(groups) > 1 else []
    extremes = by_mean if len(by_mean) <= MOST_GROUPS else by_mean[:_AT_EACH_END] + by_mean[-_AT_EACH_END:]
    smoothing = entry("woe").parameter_values({})["smoothing"]
    return Profile(
        about={"binary": target.classes[1:], "multiclass": target.classes, "regression": (None,)}[target.task][shown],
        overall=sums.prior,
        groups=tuple([each for each in groups.values() if each in extremes] if feature.ranked else extremes[::-1]),
        lowest=by_mean[0] if by_mean else None,
        highest=by_mean[-1] if by_mean else None,
        information_value=float(information_values(sums, smoothing).sum()) if target.task == "binary" else None,
    )


def strength(feature: Feature, target: Target) -> float:
    """The target's sum of squares between the levels, less what as many levels would get by chance."""
    return sum(
        float(sums.count @ (sums.mean() - sums.prior) ** 2) - (len(sums.seen) - 1) * sums.variance
        for sums in _sums(feature, target)
    )


def strongest_first(dataset: Dataset) -> list[str]:
    """The categorical columns, by a measure that is quick enough to choose what a page opens on."""
    sample = dataset.sample(50_000)
    return [each.name for each in sorted(sample.features, key=lambda each: -strength(each, sample.required_target))]
