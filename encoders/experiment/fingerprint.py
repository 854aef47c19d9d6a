"""Tell whether two designs hold the same numbers, without spelling either out."""

from dataclasses import dataclass

import numpy as np

from encoders.arrays import Floats
from encoders.experiment.design import Design


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """Each row's product with one random vector. Two designs that differ anywhere differ in it."""

    widths: list[int]
    products: Floats

    @classmethod
    def of(cls, *designs: Design) -> "Fingerprint":
        """Of the encoded columns. The candidates of a fold share the numeric ones, whose size could drown these."""
        first = designs[0]
        vector = np.random.default_rng(0).normal(size=(first.width, 1))
        vector[first.spans[0]] = 0
        widths = [span.stop - span.start for span in first.spans]
        return cls(widths, np.concatenate([design.dot(vector) for design in designs]))

    def matches(self, other: "Fingerprint") -> bool:
        """Up to rounding: scaled counts and scaled frequencies differ in their last digit."""
        return self.widths == other.widths and np.allclose(self.products, other.products, rtol=1e-13, atol=1e-13)
