"""An encoder that reads what a level's name means, with a pretrained language model."""

import re
from collections.abc import Mapping

import numpy as np

from encoders.methods.codebook import LevelValues
from encoders.methods.embedding import DEFAULT_MODEL, name_vectors, require_offered
from encoders.methods.entry import Encoder, Value
from encoders.methods.names import Meanings
from encoders.methods.text import most_frequent
from encoders.methods.training import Training, TrainingColumn
from encoders.options import Option
from encoders.table.dataset import Feature

DEFAULT_WIDTH = 384
_MOST_FLAGS = 1_000
_SEARCHED_LEVELS = range(15, 20_001)  # with fewer, each level has rows enough; more would take minutes


def language_model(
    column: TrainingColumn, training: Training, model: str, components: int, one_hot: bool
) -> LevelValues:
    known = name_vectors(column.feature, model)
    vectors, directions = known.of(column.names), None
    if components:
        centred = vectors - vectors.mean(axis=0)
        _, sizes, leading = np.linalg.svd(centred, full_matrices=False)
        # Names that differ only in case can share a vector, and scaling would blow up the rounding that is left.
        directions = leading[:components][sizes[:components] > 1e-6].tolist()
    flagged = tuple(most_frequent(column, _MOST_FLAGS)) if one_hot else ()
    reader = Meanings(model, known.digest, directions, flagged)
    values = reader.from_vectors(column.names, vectors)
    suffixes = [*(str(index + 1) for index in range(values.shape[1] - len(flagged))), *(f"={name}" for name in flagged)]
    note = f"The {_MOST_FLAGS:,} most frequent levels have flags." if one_hot and column.k > _MOST_FLAGS else None
    return LevelValues(values, suffixes, from_names=reader, note=note)


def _width(k: int, model: str, components: int, one_hot: bool) -> int:
    return (min(components, k - 1) if components else DEFAULT_WIDTH) + (min(k, _MOST_FLAGS) if one_hot else 0)


LANGUAGE_MODEL = Encoder(
    "language_model",
    "Language model",
    "text",
    language_model,
    idea="A small pretrained model turns each name into a vector of what it means, so Kenya lies near Ghana. "
    "A level never seen in training lands among its kin. The model runs on this machine.",
    formula=r"x = v / \lVert v \rVert, \quad v = \text{mean of the tokens' vectors}",
    use="Countries, job titles, products and other real words, above all when many levels are rare or new.",
    avoid="Codes and ids, and columns whose few levels all have plenty of rows.",
    width_text=f"the model's, {DEFAULT_WIDTH} by default",
    width=_width,
    parameters=(
        Option(
            "model",
            "Model",
            DEFAULT_MODEL,
            help="Whoever starts the server can offer others, or a folder.",
            check_text=require_offered,
        ),
        Option("components", "Components (0 keeps all)", 0, (0, 100)),
        Option("one_hot", "Add one-hot flags", default=False),
    ),
    slow=True,
    needs="the `language` extra and [its model](../guide/language-model.md)",
)
ENTRIES = (LANGUAGE_MODEL,)


def chosen_model(parameters: Mapping[str, Mapping[str, Value]]) -> str:
    return LANGUAGE_MODEL.parameter_values(parameters.get(LANGUAGE_MODEL.id, {}))["model"]


def holds_words(feature: Feature) -> bool:
    """Return whether a search should try this column's meaning: many levels, most of them words and not codes."""
    if feature.ranked or len(feature.levels) not in _SEARCHED_LEVELS:
        return False
    words = sum(bool(re.search(r"\b[^\W\d_]{3,}\b", name.replace("_", " "))) for name in feature.levels)
    return words > len(feature.levels) / 2
