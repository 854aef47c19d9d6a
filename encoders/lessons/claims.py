"""Each study's claims, checked against the figures of a replay. No sentence here assumes how a replay comes out."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from encoders.lessons.experiments import MARGIN
from encoders.messages import listing

Figures = Mapping[str, pd.DataFrame]  # by title
_SIGNIFICANT, _STRONG = 0.05, 0.01
_GOOD_AUC = 0.85  # the least of the published three is above it


@dataclass(frozen=True)
class Claim:
    published: str
    holds: bool
    ours: str


def _seventeen(figures: Figures) -> Iterator[Claim]:
    accuracy = figures["One split"].set_index("Encoder")["Our accuracy"]
    best, gray = accuracy.max(), accuracy["Gray"]
    first = f"First on our one split: {listing(accuracy.index[accuracy == best], 3)}, with {best:.3f}."
    yield Claim("Gray has the best accuracy.", gray == best, first if gray == best else f"{first} Gray has {gray:.3f}.")
    auc = figures["All rows, repeated folds"].set_index("Encoder")["ROC AUC"]
    last = f"Last under repeated folds: {auc.idxmin()}, with {auc.min():.3f} ROC AUC. The best has {auc.max():.3f}."
    yield Claim("Label does worst.", auc.idxmin() == "Label", last)
    alike = auc[["One-hot", "Helmert", "Polynomial"]]
    span = f"Under repeated folds they score {listing(f'{score:.4f}' for score in alike)}."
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


def tally(checked: list[Claim]) -> str:
    held = sum(claim.holds for claim in checked)
    return f"{held} of its {len(checked)} claims {'holds' if held == 1 else 'hold'}"


def by_chance(p_values: list[float]) -> str:
    share = sum(p <= _SIGNIFICANT for p in p_values) / len(p_values)
    return (
        f"Of {len(p_values)} random walks, which have nothing to find, {share:.1%} show a bar effect "
        f"with p of {_SIGNIFICANT} or less. The smallest p is {min(p_values):.2g}."
    )
