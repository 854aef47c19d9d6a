"""Terms for categorical columns: one-hot or thermometer, then what their levels' names share, and their counts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from encoders.arrays import Floats, Ints
from encoders.experiment.settings import Settings
from encoders.methods.codebook import Codebook, dense
from encoders.methods.curves import FEW_LEVELS
from encoders.methods.meaning import LANGUAGE_MODEL, chosen_model, holds_words
from encoders.methods.mix import N_GRAMS, fit_column
from encoders.methods.training import Training, TrainingColumn
from encoders.methods.words import WORDS, meanings, words
from encoders.search.evidence import AdditiveModel, Term

MANY_LEVELS = 50
_MANY_FLAGS = "many_flags"
FLAGS = ("one_hot", _MANY_FLAGS)  # the kinds of term with a flag per level
_MOST_NAMES = 20_000
_NAME_COMPONENTS = 64  # enough to judge the names by; the model gets all their columns
_LEADING_WORDS = 1.8  # effects along those directions are this much larger than the rare words' effects
_CLEAR_NAMES = _CLEAR_COUNTS = 3.0  # log Bayes factors
_FIRST_WEIGHT = 0.3  # at most, so that the first columns do not take what belongs to later ones


def add_levels(model: AdditiveModel, training: Training, rows: Ints, one_hot: Sequence[Codebook]) -> None:
    """Add each column as flags, or as a thermometer if that fits better. The model is fitted to `rows`."""
    for book in (book for book in one_hot if not book.is_text):
        term = _term(book, training, rows)
        posterior = model.posterior(term)
        model.fit(term, posterior, min(model.likely_weight(term, posterior), _FIRST_WEIGHT))
    model.sweep()

    for flags in list(model.terms):
        if 2 < training.dataset.feature(*flags.sources).ranked <= MANY_LEVELS:
            ordered = _term(fit_column(training, flags.sources, "thermometer", {}), training, rows)
            ordered.effects = flags.effects  # both codebooks have the same rows
            posterior = model.posterior(ordered)
            if posterior.gain > model.posterior(flags).gain:
                model.terms.remove(flags)
                model.fit(ordered, posterior)


def add_names(model: AdditiveModel, training: Training, rows: Ints, settings: Settings) -> None:
    """Add what names share. They are fitted first, so that the flags keep only what is a level's own."""
    for flags in [term for term in model.terms if term.kind in FLAGS]:
        for encoder in _text_encoders(training.column(*flags.sources), settings):
            book = fit_column(training, flags.sources, encoder, settings.parameters)
            if book.width < 2:
                continue
            names = _name_term(book, training, rows)
            model.fit(flags, weight=0)
            tried = [names, flags] if model.posterior(names).gain > _CLEAR_NAMES else [flags]
            for term in tried * 2:
                model.fit(term)


def add_words(model: AdditiveModel, training: Training, rows: Ints, settings: Settings) -> None:
    """Add each text's words, and then its meaning if a language model may take part."""
    for text in training.dataset.texts:
        books = [words(training, text)]
        if settings.use_language_model and holds_words(text):
            books.append(meanings(training, text, chosen_model(settings.parameters)))
        terms = [_name_term(book, training, rows) for book in books]
        for term in terms * 2:
            model.fit(term)


def add_counts(model: AdditiveModel, training: Training) -> None:
    """Add counts where rare levels are alike, as small shops are. Flags have too few rows to learn that."""
    for flags in [term for term in model.terms if term.kind == _MANY_FLAGS]:
        book = fit_column(training, flags.sources, "count", {})
        spread = dense(book.values)[flags.cells].std()
        if not spread:
            continue
        counts = _dense_term(replace(book, values=book.values / spread), flags.cells)
        if model.posterior(counts).gain > _CLEAR_COUNTS:
            for term in [counts, flags] * 2:
                model.fit(term)


def has_telling_names(column: TrainingColumn) -> bool:
    """Return whether the column has many levels, and not just numbers for names."""
    is_many = MANY_LEVELS <= column.k <= _MOST_NAMES and not column.feature.ranked
    return is_many and bool(np.mean([any(map(str.isalpha, name)) for name in column.names]) > 0.2)


def _text_encoders(column: TrainingColumn, settings: Settings) -> Iterator[str]:
    if FEW_LEVELS < column.k <= _MOST_NAMES and np.mean([";" in name or "|" in name for name in column.names]) > 0.3:
        yield "multi_hot"
    if has_telling_names(column):
        yield N_GRAMS
    if settings.use_language_model and holds_words(column.feature):
        yield LANGUAGE_MODEL.id


def _term(book: Codebook, training: Training, rows: Ints) -> Term:
    feature = training.dataset.feature(*book.sources)
    cells = book.row_of.take(feature.codes[rows])
    if book.width > (2 * MANY_LEVELS if feature.ranked else FEW_LEVELS):
        kind = _MANY_FLAGS if book.width >= MANY_LEVELS else book.encoder
        return Term(kind, book.sources, lambda: book, cells, np.ones((1, 1)), copies=len(book.counts))
    return _dense_term(book, cells)


def _dense_term(book: Codebook, cells: Ints, basis: Floats | None = None) -> Term:
    """Return a term on the codebook's values, or on `basis`. It is centred, since the intercept is free."""
    basis = dense(book.values) if basis is None else basis
    mean = np.bincount(cells, minlength=len(basis)) @ basis / len(cells)
    return Term(book.encoder, book.sources, lambda: book, cells, basis - mean)


def _name_term(book: Codebook, training: Training, rows: Ints) -> Term:
    """Return a term along the directions in which the rows' names differ most, found by a randomised decomposition."""
    indexed, codes, _ = book.locate(training.dataset, rows)
    used, cells = np.unique(indexed.row_of[codes], return_inverse=True)
    values, counts = sparse.csr_array(indexed.values)[used], np.bincount(cells)
    weighted = values * np.sqrt(counts)[:, None]
    probes = np.random.default_rng(0).normal(size=(len(used), _NAME_COMPONENTS))
    directions = np.linalg.qr(weighted.T @ np.linalg.qr(weighted @ (weighted.T @ probes))[0])[0]
    return _dense_term(book, cells, values @ directions * (_LEADING_WORDS if book.encoder == WORDS else 1))
