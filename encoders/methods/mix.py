"""Fit an encoder to each column. One encoder for the whole table is the simplest mix."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from encoders.messages import NotApplicable, quote
from encoders.methods.catalogue import entry
from encoders.methods.codebook import Codebook, Encoding, complete
from encoders.methods.entry import Encoder, Value
from encoders.methods.training import Training

LEFT_OUT = "drop"
MOST_DENSE_COLUMNS = 2_000
MOST_CODEBOOK_CELLS = 32_000_000
MOST_MATRIX_CELLS = 150_000_000

Parameters = Mapping[str, Mapping[str, Value]]
Assignment = Mapping[tuple[str, ...], str]  # a column, or a pair encoded jointly, to its encoder


@dataclass(frozen=True, eq=False)
class Mix:
    """`default` for every categorical column that `columns` does not name."""

    default: str
    columns: Mapping[str, str] = field(default_factory=dict)
    parameters: Parameters = field(default_factory=dict)

    def __call__(self, training: Training) -> Encoding:
        for name in self.columns:
            training.dataset.feature(name)
        names = [feature.name for feature in training.dataset.features]
        return fit_assignment(
            training, {(name,): self.columns.get(name, self.default) for name in names}, self.parameters
        )


def fit_assignment(training: Training, assignment: Assignment, parameters: Parameters) -> Encoding:
    used = {sources: entry(encoder) for sources, encoder in assignment.items() if encoder != LEFT_OUT}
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
    return Encoding(tuple(_fit(training, sources, encoder, parameters) for sources, encoder in used.items()))


def fit_column(training: Training, sources: tuple[str, ...], encoder: str, parameters: Parameters) -> Codebook:
    return fit_assignment(training, {sources: encoder}, parameters).codebooks[0]


def _fit(training: Training, sources: tuple[str, ...], encoder: Encoder, parameters: Parameters) -> Codebook:
    column = training.column(*sources)
    codes = encoder.function(column, training, **encoder.settled(parameters.get(encoder.id, {})))
    return complete(codes, column, sources, encoder.id)


def _dense_cells(training: Training, sources: tuple[str, ...], encoder: Encoder, parameters: Parameters) -> int:
    """The memory that this codebook will take. Raises before any is taken if the encoder cannot apply."""
    dataset = training.dataset
    if encoder.uses_target and dataset.target is None:
        raise NotApplicable("It needs a target. Choose the column to predict.", "target")
    if encoder.uses_target and dataset.labelled.task not in encoder.tasks:
        raise NotApplicable(f"It needs a {'continuous' if 'regression' in encoder.tasks else 'class'} target.")
    if encoder.needs_other_columns and len(dataset.features) < 2:
        raise NotApplicable("It needs at least two categorical columns.")
    if encoder.sparse:
        return 0
    column = training.column(*sources)
    width = encoder.width(column.k, **encoder.settled(parameters.get(encoder.id, {})))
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
