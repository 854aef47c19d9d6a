"""Encoders that put the levels on a line."""

import numpy as np
import pandas as pd

from encoders.messages import quote
from encoders.methods.codebook import LevelValues
from encoders.methods.entry import Encoder
from encoders.methods.foreign import contrasts
from encoders.methods.training import Training, TrainingColumn
from encoders.options import Option

_EXACT_POLYNOMIAL_LEVELS = 20  # beyond this the library's high degrees lose all precision
_LOW_DEGREES = 10


def label(column: TrainingColumn, training: Training) -> LevelValues:
    is_shuffled = training.shuffles_labels or training.is_sorted_by_target
    codes = column.codes[training.shuffle] if is_shuffled else column.codes
    by_appearance = pd.unique(np.append(column.rank_of[pd.unique(codes)], np.arange(column.k)))
    return LevelValues(np.argsort(by_appearance[by_appearance < column.k])[:, None])


def ordinal(column: TrainingColumn, training: Training) -> LevelValues:
    return LevelValues(np.arange(column.k)[:, None])


def backward_difference(column: TrainingColumn, training: Training) -> LevelValues:
    return LevelValues(contrasts("BackwardDifferenceEncoder", column.k), column.names[1:], unseen=0)


def helmert(column: TrainingColumn, training: Training) -> LevelValues:
    return LevelValues(contrasts("HelmertEncoder", column.k), column.names[1:], unseen=0)


def polynomial(column: TrainingColumn, training: Training) -> LevelValues:
    degrees = _polynomial_width(column.k)
    names = ["linear", "quadratic", "cubic", *(f"degree_{degree}" for degree in range(4, degrees + 1))][:degrees]
    if column.k <= _EXACT_POLYNOMIAL_LEVELS:
        return LevelValues(contrasts("PolynomialEncoder", column.k), names, unseen=0)
    basis, scale = np.linalg.qr(np.polynomial.legendre.legvander(np.linspace(-1, 1, column.k), degrees))
    note = f"{quote(column.feature.name)} has over 20 levels, so only degrees 1 to {degrees} are kept."
    return LevelValues((basis * np.sign(np.diag(scale)))[:, 1:], names, unseen=0, note=note)


def _polynomial_width(k: int) -> int:
    return k - 1 if k <= _EXACT_POLYNOMIAL_LEVELS else _LOW_DEGREES


def thermometer(column: TrainingColumn, training: Training) -> LevelValues:
    return LevelValues(np.tri(column.k), column.names)


def cyclic(column: TrainingColumn, training: Training, harmonics: int) -> LevelValues:
    waves = np.arange(1, harmonics + 1)
    angles = 2 * np.pi * np.outer(np.arange(column.k), waves) / column.k
    values = np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(column.k, -1).round(12) + 0.0
    names = np.array([f"{function}_{wave}" for wave in waves for function in ("sin", "cos")])
    # Faster waves than k / 2 repeat slower ones, and at k / 2 the sine is zero throughout.
    kept = np.column_stack([2 * waves < column.k, 2 * waves <= column.k]).ravel()
    return LevelValues(values[:, kept], names[kept].tolist(), unseen=0)


ENTRIES = (
    Encoder(
        "label",
        "Label",
        "order",
        label,
        idea="Each level gets a whole number, in the order in which the levels first appear. "
        "The numbers ignore any real order, yet a linear model takes them as amounts.",
        formula=r"x = \#\{\text{levels met earlier}\}",
        use="Columns with two levels, where the order cannot matter.",
        avoid="Linear models with three or more levels: the score then depends on an accidental order.",
    ),
    Encoder(
        "ordinal",
        "Ordinal",
        "order",
        ordinal,
        idea=(
            "Each level gets its rank in the order, from 0 up. A linear model then treats every step as equally large."
        ),
        formula=r"x = r, \quad r = 0, \dots, k-1",
        use="A firm order with roughly even steps.",
        avoid="Nominal columns, where it invents an order, and effects that rise and then fall.",
    ),
    Encoder(
        "backward_difference",
        "Backward difference",
        "order",
        backward_difference,
        idea="Each column compares one level with the level before it. "
        "The table is a centred staircase, so each coefficient is the size of one step.",
        formula=r"x_j = \begin{cases} j/k & r \ge j \\ j/k - 1 & r < j \end{cases} \quad j = 1, \dots, k-1",
        use="An ordered column, when you want to read off each step.",
        avoid="Hundreds of levels: the table is dense.",
        width_text="k − 1",
        width=lambda k: k - 1,
    ),
    Encoder(
        "helmert",
        "Helmert",
        "order",
        helmert,
        idea="Each column compares one level with the mean of all levels before it. "
        "The columns are orthogonal, as in R's contr.helmert.",
        formula=r"x_j = \begin{cases} -1 & r < j \\ j & r = j \\ 0 & r > j \end{cases} \quad j = 1, \dots, k-1",
        use="An ordered column, to find the level at which things start to change.",
        avoid="Hundreds of levels, or when coefficients must be easy to explain.",
        width_text="k − 1",
        width=lambda k: k - 1,
    ),
    Encoder(
        "polynomial",
        "Polynomial",
        "order",
        polynomial,
        idea="The columns are linear, quadratic, cubic and higher trends over the order. "
        "They are orthogonal, and above 20 levels only the first 10 are kept.",
        formula=r"x_j = P_j(r), \quad \sum_r P_i(r)\,P_j(r) = \delta_{ij}",
        use="Evenly spaced levels with a smooth effect.",
        avoid="Uneven steps, or no real order.",
        width_text="k − 1, or 10 above 20 levels",
        width=_polynomial_width,
    ),
    Encoder(
        "thermometer",
        "Thermometer",
        "order",
        thermometer,
        idea="A level switches on its own flag and every flag below it. "
        "Neighbours differ in one flag, so a penalised model keeps their effects close.",
        formula=r"x_j = [\,r \ge j\,], \quad j = 0, \dots, k-1",
        use="A firm order with steps of unknown size.",
        avoid="Nominal columns and hundreds of levels.",
        width_text="k",
        width=lambda k: k,
    ),
    Encoder(
        "cyclic",
        "Cyclic",
        "order",
        cyclic,
        idea="The levels stand evenly around a circle, and each becomes the sine and cosine of its angle. "
        "So 23:00 lies next to 00:00. Each further harmonic adds a wave that goes round once more.",
        formula=r"x = \left(\sin\frac{2\pi h r}{k},\ \cos\frac{2\pi h r}{k}\right), \quad h = 1, \dots, H",
        use="Hours, weekdays, months and other orders that wrap around, when the effect is smooth or rows are few.",
        avoid="Sharp peaks such as rush hours, and orders whose two ends have nothing in common.",
        width_text="twice the harmonics, at most k − 1",
        width=lambda k, harmonics: min(2 * harmonics, k - 1),
        parameters=(Option("harmonics", "Harmonics", 1, (1, 12)),),
    ),
)
