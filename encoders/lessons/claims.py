"""Each study's claims, checked against the figures of a replay. No sentence here assumes how a replay comes out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from encoders.lessons.experiments import MARGIN
from encoders.lessons.studies import Figures
from encoders.messages import listing

_SIGNIFICANT, _STRONG = 0.05, 0.01
_GOOD_AUC = 0.85  # the least of the published three is above it


@dataclass(frozen=True)
class Claim:
    published: str
    holds: bool
    ours: str


def _seventeen(figures: Figures) -> Iterator[Claim]:
    """Judge every claim by the study's own test, the accuracy on one split, and add what repeated folds say."""
    accuracy = figures["One split"].set_index("Encoder")["Our accuracy"]
    auc = figures["All rows, repeated folds"].set_index("Encoder")["ROC AUC"]
    for name, published, place, extreme in (
        ("Gray", "Gray has the best accuracy.", "first", max),
        ("Label", "Label does worst.", "last", min),
    ):
        on_split = f"{listing(accuracy.index[accuracy == extreme(accuracy)], 3)}, with {extreme(accuracy):.3f}"
        holds = accuracy[name] == extreme(accuracy)
        own = "" if holds else f"; {name} has {accuracy[name]:.3f}"
        repeated = f"Under repeated folds, {auc.index[auc == extreme(auc)][0]} is {place} in ROC AUC."
        yield Claim(published, holds, f"On our one split, {place} is {on_split}{own}. {repeated}")
    alike = accuracy[["One-hot", "Helmert", "Polynomial"]]
    span = f"On our one split they have {listing(f'{score:.3f}' for score in alike)}."
    yield Claim("One-hot, Helmert and Polynomial score alike.", alike.max() - alike.min() <= MARGIN, span)


def _titanic(figures: Figures) -> Iterator[Claim]:
    for column, published, ours in figures["Levels by rising survival"].itertuples(index=False):
        found = "Ours is the same." if ours == published else f"Ours is {ours}."
        yield Claim(f"By survival, the order of {column} is {published}.", ours == published, found)


def bar_p_value(candle_figures: Figures) -> float:
    return candle_figures["Permutation tests"].set_index("Figure").loc["p-value, bar", "Ours"]


def _candles(figures: Figures) -> Iterator[Claim]:
    p = figures["Permutation tests"].set_index("Figure")["Ours"]
    bar = bar_p_value(figures)
    found = f"Our p-value is {bar:.2g}, and strong would be under {_STRONG}."
    yield Claim("The type of bar is strongly related to the next return.", bar < _STRONG, found)
    for name, published in {
        "body": "The size of the body shows nothing.",
        "pattern": "The pattern shows nothing.",
        "combined": "Reduced to one column, the three show nothing.",
    }.items():
        yield Claim(published, p[f"p-value, {name}"] > _SIGNIFICANT, f"Our p-value is {p[f'p-value, {name}']:.2g}.")


def _clicks(figures: Figures) -> Iterator[Claim]:
    scores = figures["The last fifth of the clicks"].set_index("Method")
    ours, published = (scores[f"{side} ROC AUC"].dropna().sort_values(ascending=False) for side in ("Our", "Published"))
    complete = len(ours) == len(published)
    span = f"Ours span {ours.min():.3f} to {ours.max():.3f}." if complete else "Not all three could be scored."
    yield Claim(f"All three work, with a ROC AUC above {_GOOD_AUC}.", complete and ours.min() > _GOOD_AUC, span)
    same = list(ours.index) == list(published.index)
    order = "Ours is the same." if same else f"Ours is {', '.join(ours.index) or 'empty'}."
    yield Claim(f"From best to worst: {', '.join(published.index)}.", same, order)


def _representations(figures: Figures) -> Iterator[Claim]:
    table = figures["Accuracies"].set_index("Model and representation")
    regression = table[table.index.str.startswith("Regression")].rename(lambda name: name.split(": ")[1])
    training, held_out = regression["Ours, training rows"].round(3), regression["Ours, held out"].round(3)
    scaled = held_out[["as is", "min-max", "z-score", "sigmoid"]]
    span = f"On held-out rows the four scalings span {scaled.min():.3f} to {scaled.max():.3f}."
    yield Claim("Scaling makes no difference to the regression.", round(scaled.max() - scaled.min(), 3) <= MARGIN, span)
    for accuracy, published in (
        (training, "Flags fit better than the numbers as they are."),
        (held_out, "So flags predict better."),
    ):
        rows = "the training rows" if accuracy is training else "held-out rows"
        found = f"On {rows} one-hot has {accuracy['one-hot']:.3f}, against {accuracy['as is']:.3f}."
        yield Claim(published, round(accuracy["one-hot"] - accuracy["as is"], 3) > MARGIN, found)


_CHECKS: dict[str, Callable[[Figures], Iterator[Claim]]] = {
    "seventeen": _seventeen,
    "titanic": _titanic,
    "candles": _candles,
    "clicks": _clicks,
    "wisconsin": _representations,
    "german": _representations,
}


def claims(study: str, figures: Figures) -> list[Claim]:
    return list(_CHECKS[study](figures))


def by_chance(p_values: list[float]) -> str:
    share = sum(p <= _SIGNIFICANT for p in p_values) / len(p_values)
    return (
        f"Of {len(p_values)} random walks, which have nothing to find, {share:.1%} show a bar effect "
        f"with p of {_SIGNIFICANT} or less. The smallest p is {min(p_values):.2g}."
    )
