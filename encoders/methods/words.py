"""Codes for free text. A text's codebook lists no cell: it holds only a reader that turns any text into numbers."""

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from encoders.methods.codebook import Codebook
from encoders.methods.embedding import name_vectors
from encoders.methods.names import Meanings, Words, terms_of
from encoders.methods.training import Training
from encoders.table.dataset import Feature

WORDS, COMMON_WORDS = "words", "common_words"
FEWEST_ROWS = 5  # a term that fewer rows hold could identify one of them, and would teach a model little
_MOST_TERMS, _MOST_COMMON_WORDS = 20_000, 100


def words(training: Training, text: Feature, encoder: str = WORDS) -> Codebook:
    """Return a column per term that enough training rows hold, or for `COMMON_WORDS` the commonest single words."""
    if (encoder, text) not in training.memo:  # a fold's encoders share it
        reader = _fit_words(training, text, encoder)
        training.memo[encoder, text] = _codebook(training, text, encoder, reader, list(reader.terms))
    return training.memo[encoder, text]


def _fit_words(training: Training, text: Feature, encoder: str) -> Words:
    held, terms = terms_of(text)
    rows_per_text = np.bincount(text.codes[training.rows], minlength=text.size)[: text.missing_code]
    rows_per_term, texts_per_term = rows_per_text @ held, np.sign(rows_per_text) @ held
    # Terms from a single text would spell it out, however many rows repeat it.
    usable = np.flatnonzero((rows_per_term >= FEWEST_ROWS) & (texts_per_term > 1))
    if encoder == COMMON_WORDS:
        usable = usable[~np.asarray(pc.match_substring_regex(terms.take(usable), "[ …]"))]
    commonest_first = usable[np.lexsort((pc.rank(terms.take(usable)), -rows_per_term[usable]))]
    kept = commonest_first[: _MOST_COMMON_WORDS if encoder == COMMON_WORDS else _MOST_TERMS]
    rarity = np.log((1 + len(training.rows)) / (1 + rows_per_term[kept])) + 1
    return Words(tuple(terms.take(kept).to_pylist()), rarity.round(4).tolist())


def common_words(training: Training) -> tuple[Codebook, ...]:
    """Return the one cheap form in which every plain encoder and baseline model gets the text columns."""
    return tuple(words(training, text, COMMON_WORDS) for text in training.dataset.texts)


def meanings(training: Training, text: Feature, model: str) -> Codebook:
    """Return the language model's vector of each text."""
    known = name_vectors(text, model)
    names = [f"meaning_{index + 1}" for index in range(known.table.shape[1])]
    return _codebook(training, text, "language_model", Meanings(model, known.digest, None, ()), names)


def _codebook(training: Training, text: Feature, encoder: str, reader: Words | Meanings, names: list[str]) -> Codebook:
    """Return a codebook of two rows. An empty cell has a flag of its own, and every text is unseen and so is read."""
    empty = np.count_nonzero(text.codes[training.rows] == text.missing_code)
    values = np.zeros((2, len(names) + 1))
    values[0, -1] = 1
    return Codebook(
        sources=(text.name,),
        encoder=encoder,
        levels=(),
        values=sparse.csr_array(values) if isinstance(reader, Words) else values,
        row_of=np.arange(2),
        counts=np.array([empty, len(training.rows) - empty], dtype=float),
        suffixes=[*names, "is_missing"],
        from_names=reader,
        weight=1.0,
    )
