"""Fit an encoder to each column. One encoder for the whole table is the simplest mix."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from encoders.messages import InputError, NotApplicable, quote, unknown
from encoders.methods.catalogue import CATALOGUE, entry
from encoders.methods.codebook import Codebook, Encoding, complete
from encoders.methods.curves import CURVE, GRID, curve, grid
from encoders.methods.entry import Encoder, Value
from encoders.methods.text import n_grams
from encoders.methods.training import Training
from encoders.methods.words import COMMON_WORDS, WORDS, words
from encoders.table.dataset import Dataset
from encoders.table.tags import INPUT_ROLES, Tags

LEFT_OUT, N_GRAMS = "drop", "n_grams"
# What a mix may hold beside the catalogue's encoders. None of these can encode a whole table alone.
BLOCKS = {CURVE: "Curve", GRID: "Grid", N_GRAMS: "All n-grams", WORDS: "Words", COMMON_WORDS: "Common words"}
MOST_DENSE_COLUMNS = 2_000
MOST_CODEBOOK_CELLS = 32_000_000
MOST_MATRIX_CELLS = 150_000_000

Parameters = Mapping[str, Mapping[str, Value]]
Assignment = Mapping[tuple[str, ...], str]  # a column, or a pair encoded jointly, to its encoder


@dataclass(frozen=True, eq=False)
class Mix:
    """`default` for every categorical column that `columns` does not name. It may name numbers and pairs too."""

    default: str
    columns: Mapping[str, str] = field(default_factory=dict)
    parameters: Parameters = field(default_factory=dict)

    def __call__(self, training: Training) -> Encoding:
        dataset = training.dataset
        assignment: dict[tuple[str, ...], str] = {(feature.name,): self.default for feature in dataset.features}
        assignment |= {(text.name,): COMMON_WORDS for text in dataset.texts}
        return fit_assignment(training, {**assignment, **assignment_of(self.columns, dataset)}, self.parameters)


def catalogue_entries(mix: Mapping[str, str]) -> list[Encoder]:
    """Return the entries of the encoders that a mix names. Raise if it names anything unknown."""
    for encoder in set(mix.values()) - {*CATALOGUE, *BLOCKS, LEFT_OUT}:
        raise unknown("encoder", encoder, [*CATALOGUE, *BLOCKS, LEFT_OUT])
    return [entry(encoder) for encoder in mix.values() if encoder in CATALOGUE]


def sources_of(key: str, columns: Collection[str]) -> tuple[str, ...]:
    """Return the two columns of "a × b" or "a*b". Any other key, and a column that is really called so, is one name."""
    for mark in re.finditer(r" ?[×*] ?", key):
        first, second = key[: mark.start()], key[mark.end() :]
        if key not in columns and first in columns and second in columns:
            return first, second
    return (key,)


def assignment_of(mix: Mapping[str, str], dataset: Dataset) -> Assignment:
    """Return the mix by its columns. Raise if a column is unknown, or cannot take its encoder."""
    names, texts = dataset.input_names, [text.name for text in dataset.texts]
    assignment = {sources_of(key, names): encoder for key, encoder in mix.items()}
    for sources, encoder in assignment.items():
        if sources[0] not in names:
            raise unknown("column", sources[0], names)
        if objection := _objection(sources, encoder, dataset.number_names, texts):
            raise InputError(objection)
    return assignment


def mix_that_fits(mix: Mapping[str, str], tags: Tags) -> dict[str, str]:
    """Return the mix without the choices that a change of tags has made impossible."""
    names, numeric, texts, kept = tags.having(*INPUT_ROLES), tags.having("numeric"), tags.having("text"), {}
    for key, encoder in mix.items():
        sources = sources_of(key, names)
        if sources[0] in names and not _objection(sources, encoder, numeric, texts):
            kept[key] = encoder
    return kept


def _objection(sources: tuple[str, ...], encoder: str, numeric: Collection[str], texts: Collection[str]) -> str | None:
    name, has_number = quote(" × ".join(sources)), any(source in numeric for source in sources)
    if any(source in texts for source in sources):
        if len(sources) == 2 or encoder not in (WORDS, COMMON_WORDS, LEFT_OUT):
            return f"{name} holds free text, which takes {quote(WORDS)} or {quote(COMMON_WORDS)}, and joins no pair."
    elif encoder in (WORDS, COMMON_WORDS):
        return f"{name} is not free text. Tag it text."
    elif len(sources) == 2:
        if sources[0] == sources[1]:
            return f"{name} pairs a column with itself. Choose two columns."
        if encoder != GRID and (has_number or encoder not in CATALOGUE):
            return f"The pair {name} cannot take {quote(encoder)}. Give it {quote(GRID)}."
    elif has_number and encoder != CURVE:
        return f"{name} is numeric. Give it {quote(CURVE)}, or tag it nominal or ordinal."
    elif encoder == CURVE and not has_number:
        return f"{name} is categorical, and a curve needs numbers. Tag it numeric."
    elif encoder == GRID:
        return f"A grid needs a pair of columns, such as {quote(f'{sources[0]}*OTHER')}."
    return None


def fit_assignment(training: Training, assignment: Assignment, parameters: Parameters) -> Encoding:
    kept = {sources: encoder for sources, encoder in assignment.items() if encoder != LEFT_OUT}
    used = {sources: entry(encoder) for sources, encoder in kept.items() if encoder not in BLOCKS}
    cells = sum(_dense_cells(training, sources, encoder, parameters) for sources, encoder in used.items())
    if cells > MOST_CODEBOOK_CELLS:
        raise NotApplicable(
            f"Its codebooks would hold {cells:,} numbers, and the limit is {MOST_CODEBOOK_CELLS:,}. Pool rare levels."
        )
    by_class = sum(encoder.uses_target and not encoder.needs_other_columns for encoder in used.values())
    if by_class and (own := by_class * len(training.rows) * len(training.target.column_names)) > MOST_MATRIX_CELLS:
        raise NotApplicable(
            f"Its training values would be {own:,} numbers, and the limit is {MOST_MATRIX_CELLS:,}. "
            "Use fewer rows, columns or classes."
        )
    return Encoding(tuple(_fit(training, sources, encoder, parameters) for sources, encoder in kept.items()))


def fit_column(training: Training, sources: tuple[str, ...], encoder: str, parameters: Parameters) -> Codebook:
    return fit_assignment(training, {sources: encoder}, parameters).codebooks[0]


def _fit(training: Training, sources: tuple[str, ...], encoder: str, parameters: Parameters) -> Codebook:
    if encoder == CURVE:
        return curve(training, *sources)
    if encoder == GRID:
        return grid(training, sources)
    if encoder in (WORDS, COMMON_WORDS):
        return words(training, training.dataset.feature(*sources), encoder)
    column = training.column(*sources)
    if encoder == N_GRAMS:
        return complete(n_grams(column, training), column, sources, encoder)
    codes = entry(encoder).function(column, training, **entry(encoder).parameter_values(parameters.get(encoder, {})))
    return complete(codes, column, sources, encoder)


def _dense_cells(training: Training, sources: tuple[str, ...], encoder: Encoder, parameters: Parameters) -> int:
    """Return how many numbers this codebook will hold. Raise before any is made if the encoder cannot apply."""
    dataset = training.dataset
    if encoder.uses_target and dataset.target is None:
        raise NotApplicable(f"{encoder.title} needs a target. Choose the column to predict.", "target")
    if encoder.uses_target and dataset.required_target.task not in encoder.tasks:
        raise NotApplicable(
            f"{encoder.title} needs a {'continuous' if 'regression' in encoder.tasks else 'class'} target."
        )
    if encoder.needs_other_columns and len(dataset.features) < 2:
        raise NotApplicable(f"{encoder.title} needs at least two categorical columns.")
    if encoder.sparse:
        return 0
    column = training.column(*sources)
    width = encoder.width(column.k, **encoder.parameter_values(parameters.get(encoder.id, {})))
    if encoder.needs_other_columns and not encoder.uses_target:
        width *= len(dataset.features) - 1
        if width * len(dataset.features) > MOST_DENSE_COLUMNS:
            raise NotApplicable(
                f"It would make {width * len(dataset.features):,} dense columns, and the limit is "
                f"{MOST_DENSE_COLUMNS:,}. Use fewer categorical columns."
            )
    if width > MOST_DENSE_COLUMNS:
        raise NotApplicable(
            f"{quote(column.feature.name)} would need {width:,} dense columns, and the limit is "
            f"{MOST_DENSE_COLUMNS:,}. Pool rare levels, or use one-hot."
        )
    return width * column.k
