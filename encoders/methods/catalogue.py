"""Every encoder, and the sets in which they are offered."""

from collections.abc import Iterable

from encoders.messages import unknown
from encoders.methods import flags, learned, meaning, order, statistics, target_scores, text, tree
from encoders.methods.entry import Encoder

_FILES = (order, flags, statistics, target_scores, tree, learned, text, meaning)  # menus follow this order
CATALOGUE: dict[str, Encoder] = {entry.id: entry for file in _FILES for entry in file.ENTRIES}

_STUDY = (
    *("label", "ordinal", "backward_difference", "helmert", "polynomial"),
    *("one_hot", "dummy", "effect", "binary", "base_n", "gray", "hashing"),
    *("count", "frequency", "target", "leave_one_out", "catboost"),
)
SETS = {
    "quick": ("label", "ordinal", "one_hot", "binary", "hashing", "count", "target", "m_estimate"),
    "study": _STUDY,
    "many_levels": (
        "one_hot",
        "binary",
        "hashing",
        "count",
        "catboost",
        "m_estimate",
        "woe",
        "glmm",
        "string",
    ),
    "all": tuple(CATALOGUE),
}
SET_TITLES = {
    "quick": "Quick",
    "study": "The study's 17",
    "many_levels": "Many levels",
    "all": f"All {len(CATALOGUE)}",
}


def entry(encoder: str) -> Encoder:
    if encoder not in CATALOGUE:
        raise unknown("encoder", encoder, CATALOGUE)
    return CATALOGUE[encoder]


def expand(names: Iterable[str]) -> tuple[str, ...]:
    """Replace the names of sets by their members."""
    return tuple(dict.fromkeys(each for name in names for each in SETS.get(name, (name,))))
