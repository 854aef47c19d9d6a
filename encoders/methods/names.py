"""How some encoders turn any name into numbers, even one never seen. As plain values, they can be saved."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import PlainSerializer, PlainValidator, TypeAdapter
from scipy import sparse

from encoders.arrays import Floats, Ints, Matrix, Texts
from encoders.messages import InputError, quote
from encoders.methods.embedding import load_model
from encoders.methods.foreign import fitted_on, plain_output
from encoders.table.dataset import Feature
from encoders.table.spelling import UNSPACED_LETTER

HashMethod = Literal["md5", "sha1", "sha224", "sha256", "sha512", "blake2b"]
_MOST_CHARACTERS, _LONGEST_WORD = 5_000, 30  # what is read of one text, and what counts as a word
_CHARACTERS_SAMPLED, _MOST_RECURRING, _TEXTS_AT_ONCE = 8_000_000, 60_000, 4_000  # these bound the memory
STEM_LETTERS, _TERMS = 4, "terms"


@dataclass(frozen=True)
class Hashed:
    buckets: int
    method: HashMethod

    def __call__(self, names: Sequence[str]) -> Floats:
        return fitted_on(names, "HashingEncoder", n_components=self.buckets, hash_method=self.method, max_process=1)


@dataclass(frozen=True)
class MinHashed:
    components: int

    def __call__(self, names: Sequence[str]) -> Floats:
        from skrub import MinHashEncoder

        with plain_output():
            return (
                MinHashEncoder(n_components=self.components)
                .fit_transform(pd.Series(names, name="level"))
                .to_numpy(float)
            )


@dataclass(frozen=True)
class ItemFlags:
    items: tuple[str, ...]
    separator: str

    def __call__(self, names: Sequence[str]) -> Matrix:
        position = {item: index for index, item in enumerate(self.items)}
        pairs = [
            (row, position[item])
            for row, name in enumerate(names)
            for item in items_in(name, self.separator)
            if item in position
        ]
        rows, columns = np.array(pairs, dtype=np.int32).reshape(-1, 2).T
        return sparse.csr_array((np.ones(len(pairs)), (rows, columns)), (len(names), len(position)))


def items_in(name: str, separator: str) -> set[str]:
    return {item.strip() for item in name.split(separator)} - {""}


@dataclass(frozen=True)
class NGramWeights:
    """TF-IDF over runs of characters."""

    grams: tuple[str, ...]
    weights: list[float]

    def __call__(self, names: Sequence[str]) -> Matrix:
        if not self.grams or not names:
            return sparse.csr_array((len(names), len(self.grams)))
        return tf_idf(ngram_counter(vocabulary=self.grams).transform(names), self.weights)


def tf_idf(counts: Matrix, weights: list[float]) -> Matrix:
    """Return the counts times their columns' weights, with each row scaled to length 1."""
    weighted = sparse.csr_array(counts, dtype=float, copy=True)
    weighted.data *= np.array(weights)[weighted.indices]
    lengths = np.sqrt((weighted**2).sum(axis=1))
    weighted.data /= np.repeat(lengths, np.diff(weighted.indptr))
    return weighted


@dataclass(frozen=True)
class Words:
    """TF-IDF over the terms that a text holds, each counted once: words, two neighbours, and stems such as "dama…"."""

    terms: tuple[str, ...]
    weights: list[float]

    def __call__(self, texts: Sequence[str]) -> Matrix:
        return tf_idf(_flags_for(texts, pa.array(self.terms, pa.large_string())), self.weights)

    def of_column(self, text: Feature) -> Matrix:
        """Return the same for all of a column's texts. Those of the training table are cut into terms only once."""
        if _TERMS in text.memo:
            held, terms = terms_of(text)
            columns = pc.index_in(pa.array(self.terms, terms.type), terms)
            if not columns.null_count:
                return tf_idf(held[:, columns.to_numpy()], self.weights)
        return self(text.levels)


def terms_of(text: Feature) -> tuple[Matrix, Texts]:
    """Return flags with a row per text and a column per term that recurs, and those terms. They serve every fold."""
    if _TERMS not in text.memo:
        sample = text.levels[:: sum(map(len, text.levels)) // _CHARACTERS_SAMPLED + 1]
        terms, counts = pc.value_counts(_terms_in(sample)[0]).flatten()
        recurring = np.argsort(-counts.to_numpy(), kind="stable")[: np.count_nonzero(counts.to_numpy() > 1)]
        terms = terms.take(recurring[:_MOST_RECURRING])
        text.memo[_TERMS] = _flags_for(text.levels, terms), terms
    return text.memo[_TERMS]


def _flags_for(texts: Sequence[str], terms: Texts) -> Matrix:
    blocks = [sparse.csr_array((0, len(terms)), dtype=bool)]
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        found, owners = _terms_in(batch := texts[start : start + _TEXTS_AT_ONCE])
        columns = pc.index_in(found, terms)
        places = owners[np.asarray(columns.is_valid())].astype(np.int32), columns.drop_null().to_numpy()
        blocks.append(sparse.csr_array((np.ones(len(places[0]), dtype=bool), places), (len(batch), len(terms))))
    return sparse.vstack(blocks, format="csr")


def _terms_in(texts: Sequence[str]) -> tuple[Texts, Ints]:
    """Return every term in lower case, as often as it occurs, and the text that each comes from."""
    cut = pc.utf8_slice_codeunits(pa.array(texts, pa.large_string()), 0, _MOST_CHARACTERS)
    spaced = pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(cut, "NFKC")), UNSPACED_LETTER, r" \0 ")
    split = pc.split_pattern(pc.replace_substring_regex(spaced, r"[^\pL\pM\pN]+", " "), " ")
    lengths = pc.utf8_length(split.flatten()).to_numpy()
    is_word = (lengths > 0) & (lengths <= _LONGEST_WORD)
    words, owners = split.flatten().filter(is_word), pc.list_parent_indices(split).to_numpy()[is_word]
    firsts, long = np.flatnonzero(owners[:-1] == owners[1:]), np.flatnonzero(lengths[is_word] >= STEM_LETTERS)
    pairs = pc.binary_join_element_wise(words.take(firsts), words.take(firsts + 1), pa.scalar(" ", words.type))
    stems = pc.utf8_replace_slice(words.take(long), STEM_LETTERS, _LONGEST_WORD, "…")
    return pa.concat_arrays([words, pairs, stems]), np.concatenate([owners, owners[firsts], owners[long]])


@dataclass(frozen=True)
class NGramVectors:
    """TF-IDF over runs of characters, and then a projection."""

    grams: tuple[str, ...]
    weights: list[float]
    projection: list[list[float]]  # a row per component

    def __call__(self, names: Sequence[str]) -> Floats:
        return NGramWeights(self.grams, self.weights)(names) @ self._projection

    @cached_property
    def _projection(self) -> Floats:
        return np.array(self.projection).T


def ngram_counter(**options: Any) -> Any:
    """Return a counter with the settings of skrub's `StringEncoder`."""
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(analyzer="char_wb", ngram_range=(3, 4), **options)


def short_run_counter(**options: Any) -> Any:
    """Return a counter of runs of two to four characters, as in skrub's `GapEncoder` and `SimilarityEncoder`."""
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(analyzer="char", ngram_range=(2, 4), **options)


@dataclass(frozen=True)
class Similarities:
    """The runs of characters that a name shares with each prototype, over the runs that either has."""

    prototypes: tuple[str, ...]

    def __call__(self, names: Sequence[str]) -> Floats:
        from sklearn.feature_extraction.text import CountVectorizer

        runs = numbered_runs()
        ours, theirs = [runs(name) for name in names], [runs(name) for name in self.prototypes]
        counter = CountVectorizer(analyzer=list).fit(theirs)
        shared = (counter.transform(ours) @ counter.transform(theirs).T).toarray()
        return shared / (np.add.outer([len(each) for each in ours], [len(each) for each in theirs]) - shared)


def numbered_runs() -> Callable[[str], list[tuple[str, int]]]:
    """Return a function that lists a name's runs. Repeats are numbered, so that shared ones can be counted."""
    runs = short_run_counter().build_analyzer()
    return lambda name: [(run, repeat) for run, count in Counter(runs(f" {name} ")).items() for repeat in range(count)]


@dataclass(frozen=True)
class Topics:
    """How much of each topic a name holds: skrub's `GapEncoder.transform`, for all names at once."""

    grams: tuple[str, ...]
    topics: list[list[float]]  # a row per topic: each run's share
    scale: float

    def __call__(self, names: Sequence[str]) -> Floats:
        counts = sparse.csr_array(short_run_counter(vocabulary=self.grams, dtype=float).transform(names))
        topics = np.array(self.topics).T
        amounts = np.repeat(np.maximum(counts.sum(axis=1), 1e-10)[:, None] / len(self.topics), len(self.topics), 1)
        moving = np.arange(len(names))
        for _ in range(100):
            before, ratios = amounts[moving], counts[moving]
            owners = np.repeat(np.arange(len(moving)), np.diff(ratios.indptr))
            ratios.data /= np.einsum("ij,ij->i", before[owners], topics[ratios.indices]) + 1e-10
            # The mode under skrub's Gamma prior, of shape 1.1 and scale 1.
            amounts[moving] = after = (before * (ratios @ topics) + 0.1) / 2
            moving = moving[((after - before) ** 2).sum(axis=1) > 1e-6 * (before**2).sum(axis=1)]
            if not len(moving):
                break
        return amounts / self.scale


@dataclass(frozen=True)
class Meanings:
    """A language model's vectors, or their parts along some directions; and then flags, if any."""

    model: str
    digest: str
    directions: list[list[float]] | None
    flagged: tuple[str, ...]

    def __call__(self, names: Sequence[str]) -> Floats:
        model = load_model(self.model)
        self.require_same(model.digest)
        return self.from_vectors(names, model.embed(names).astype(float))

    def require_same(self, digest: str) -> None:
        if not digest.startswith(self.digest):  # model files of format 1 know the weights alone
            raise InputError(f"The language model {quote(self.model)} has changed since this was fitted. Fit it again.")

    def from_vectors(self, names: Sequence[str], vectors: Floats) -> Floats:
        if self.directions is not None:
            vectors = vectors @ np.reshape(self.directions, (-1, vectors.shape[1])).T
        flags = pd.Index(self.flagged).get_indexer(pd.Index(names))[:, None] == np.arange(len(self.flagged))
        return np.hstack([vectors, flags])


NameReader = Hashed | MinHashed | ItemFlags | NGramWeights | NGramVectors | Similarities | Topics | Meanings | Words
READERS: dict[str, type[NameReader]] = {
    "hashed": Hashed,
    "min_hashed": MinHashed,
    "item_flags": ItemFlags,
    "n_gram_weights": NGramWeights,
    "n_grams": NGramVectors,
    "similarities": Similarities,
    "topics": Topics,
    "meanings": Meanings,
    "words": Words,
}


def _reader_record(reader: NameReader) -> dict[str, Any]:
    return {"kind": next(kind for kind, made in READERS.items() if isinstance(reader, made)), **asdict(reader)}


def _reader_of(record: Any) -> NameReader:
    if not isinstance(record, dict) or str(record.get("kind")) not in READERS:
        raise ValueError("The reader of names is of no known kind.")
    return TypeAdapter(READERS[record["kind"]]).validate_python(record)


# A reader that a file holds as its kind and its fields.
StoredReader = Annotated[NameReader, PlainValidator(_reader_of), PlainSerializer(_reader_record)]
