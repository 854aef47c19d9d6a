"""The model's input, without ever spelling out a wide encoding row by row.

Multiplying by an encoded column is a product with its small codebook and then a look-up, so it
costs the same whatever the encoder's width.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from encoders.arrays import Floats, Ints, Matrix
from encoders.messages import NotApplicable
from encoders.methods.codebook import Codebook, dense
from encoders.methods.mix import MOST_MATRIX_CELLS
from encoders.table.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Lookup:
    """A block whose rows come from a codebook: row i is `values[codes[i]]`.

    A number between knots has several codes, and its row is the sum of theirs, each times its share.
    """

    values: Matrix
    codes: Ints
    shares: Floats | None = None  # shaped like `codes`, which then has a column per corner

    @classmethod
    def of(cls, book: Codebook, dataset: Dataset, rows: Ints | slice = slice(None)) -> "Lookup":
        """Return the rows under this codebook, unscaled."""
        indexed, codes, shares = book.locate(dataset, rows)
        return cls(indexed.values, indexed.row_of.astype(np.int32).take(codes), shares)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes), self.values.shape[1]

    @cached_property
    def transposed(self) -> Matrix:
        return self.values.T

    def __getitem__(self, rows: Ints | slice) -> "Lookup":
        return Lookup(self.values, self.codes[rows], None if self.shares is None else self.shares[rows])

    def spelled_out(self) -> Matrix:
        if self.shares is None:
            return self.values[self.codes]
        starts = np.arange(0, self.codes.size + 1, self.codes.shape[1])
        shape = (len(self.codes), self.values.shape[0])
        return sparse.csr_array((self.shares.ravel(), self.codes.ravel(), starts), shape) @ self.values


Block = Floats | Lookup


class Design:
    """Blocks of columns, side by side. The first holds the numeric columns."""

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks, self.rows = blocks, blocks[0].shape[0]
        ends = np.cumsum([block.shape[1] for block in blocks]).tolist()
        self.width = ends[-1]
        self.spans = [slice(end - block.shape[1], end) for block, end in zip(blocks, ends, strict=True)]
        placed = [(block, span) for block, span in zip(blocks, self.spans, strict=True) if block.shape[1]]
        self.arrays = [(block, span) for block, span in placed if not isinstance(block, Lookup)]
        self.lookups = [(block, span) for block, span in placed if isinstance(block, Lookup)]

    def take(self, rows: Ints | slice) -> "Design":
        return Design([block[rows] for block in self.blocks])

    @cached_property
    def _indicator(self) -> tuple[Matrix, Matrix, list[int]]:
        """Each row's flag or shares in every look-up, over all their codes; its transpose; where each block starts."""
        starts = np.cumsum([0, *(block.values.shape[0] for block, _ in self.lookups)]).tolist()
        per_block = [1 if block.shares is None else block.shares.shape[1] for block, _ in self.lookups]
        per_row = sum(per_block)
        index = np.int32 if self.rows * per_row < 2**31 else np.int64
        flags, shares = np.empty((self.rows, per_row), dtype=index), np.ones((self.rows, per_row))
        for (block, _), start, count, end in zip(self.lookups, starts, per_block, np.cumsum(per_block), strict=False):
            np.add(block.codes.reshape(-1, count), start, out=flags[:, end - count : end], casting="unsafe")
            if block.shares is not None:
                shares[:, end - count : end] = block.shares
        row_starts = np.arange(0, flags.size + 1, per_row, dtype=index)
        indicator = sparse.csr_array((shares.ravel(), flags.ravel(), row_starts), (self.rows, starts[-1]))
        indicator.eliminate_zeros()  # a row on a knot takes nothing from the next one
        return indicator, indicator.T, starts

    def dot(self, coefficients: Floats) -> Floats:
        if self.lookups:
            effects = [block.values @ coefficients[span] for block, span in self.lookups]
            scores = self._indicator[0] @ np.concatenate(effects)
        else:
            scores = np.zeros((self.rows, coefficients.shape[1]))
        for array, span in self.arrays:
            scores += array * coefficients[span] if array.shape[1] == 1 else array @ coefficients[span]
        return scores

    def codebook_sums(self, values: Floats) -> list[Floats]:
        """Return for each look-up `values` summed by codebook row."""
        if not self.lookups:
            return []
        _, transposed, starts = self._indicator
        sums = transposed @ values
        return [sums[start:end] for start, end in pairwise(starts)]

    def transposed_dot(self, values: Floats) -> Floats:
        product = np.empty((self.width, values.shape[1]))
        for array, span in self.arrays:
            product[span] = array.T @ values
        for (block, span), sums in zip(self.lookups, self.codebook_sums(values), strict=True):
            product[span] = block.transposed @ sums
        return product

    def matrix(self, keep_sparse: bool = False) -> Matrix:
        """Spelled out. With `keep_sparse`, sparse if that is much the smaller form."""
        stored = sum(_stored_cells(block) for block in self.blocks) if keep_sparse else self.rows * self.width
        as_sparse = keep_sparse and self.width > 200 and stored < self.rows * self.width / 10
        cells = stored if as_sparse else self.rows * self.width
        if cells > MOST_MATRIX_CELLS:
            raise NotApplicable(
                f"The encoded table would hold {cells:,} numbers, and the limit is {MOST_MATRIX_CELLS:,}. "
                "Pool rare levels, or use a narrower encoder."
            )
        parts = (block.spelled_out() if isinstance(block, Lookup) else block for block in self.blocks)
        if as_sparse:
            stacked = sparse.hstack([sparse.csr_array(part) for part in parts], format="csr")
            stacked.indices, stacked.indptr = sparse.safely_cast_index_arrays(stacked)
            return stacked
        matrix = np.empty((self.rows, self.width))
        for part, span in zip(parts, self.spans, strict=True):
            matrix[:, span] = dense(part)
        return matrix


def _stored_cells(block: Block) -> int:
    if isinstance(block, Lookup) and sparse.issparse(block.values):
        return int(np.diff(block.values.indptr)[block.codes].sum(dtype=int))
    return block.shape[0] * block.shape[1]
