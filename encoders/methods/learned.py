"""Encoders that describe a level by the company that it keeps in the other categorical columns."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special
from scipy.sparse.linalg import svds

from encoders.arrays import Floats, Ints, Matrix
from encoders.messages import NotApplicable
from encoders.methods.codebook import LevelValues
from encoders.methods.entry import Encoder
from encoders.methods.losses import Loss
from encoders.methods.network import Network
from encoders.methods.training import Training, TrainingColumn
from encoders.options import Option
from encoders.table.dataset import Dataset

_OWN_EMBEDDING_ROWS = 5  # rarer levels share one embedding per column
_SMALL_SIDE = 200


def _companions(column: TrainingColumn, training: Training) -> dict[str, Matrix]:
    """Return for each other column how often each of its levels meets each level of this one."""
    ranks, ones = column.ranks, np.ones(len(training.rows))
    return {
        other.feature.name: sparse.csr_array((ones, (ranks, other.ranks)), (column.k + 1, other.k + 1))[:-1]
        for other in training.columns()
        if other is not column
    }


def group_svd(column: TrainingColumn, training: Training, components: int) -> LevelValues:
    tables = _companions(column, training)
    names = [f"{name}_{index + 1}" for name in tables for index in range(components)]
    return LevelValues(np.hstack([_leading(table, components) for table in tables.values()]), names, unseen=0)


def _leading(table: Matrix, components: int) -> Floats:
    """Return the rows' coordinates along the leading singular vectors; zeros where the table has too few."""
    if table.shape[1] <= _SMALL_SIDE:
        coordinates = table @ np.linalg.eigh((table.T @ table).toarray())[1][:, ::-1][:, :components]
    elif table.shape[0] <= _SMALL_SIDE:
        squares, vectors = np.linalg.eigh((table @ table.T).toarray())
        coordinates = (vectors * np.sqrt(np.maximum(squares, 0)))[:, ::-1][:, :components]
    else:
        vectors, sizes, _ = svds(table, components, rng=0)
        coordinates = (vectors * sizes)[:, np.argsort(-sizes)]
    largest = coordinates[np.abs(coordinates).argmax(axis=0), np.arange(coordinates.shape[1])]
    # Fix each sign, and clear what is only rounding, which scaling would blow up.
    coordinates = coordinates * np.sign(largest) * (np.abs(largest) > 1e-6 * np.abs(largest).max())
    return np.pad(coordinates, [(0, 0), (0, components - coordinates.shape[1])])


def group_entropy(column: TrainingColumn, training: Training) -> LevelValues:
    tables, entropies = _companions(column, training), []
    for table in tables.values():
        owner = np.repeat(np.arange(column.k), np.diff(table.indptr))
        entropies.append(np.bincount(owner, special.entr(table.data / column.counts[owner]), column.k))
    return LevelValues(np.array(entropies).T, list(tables), unseen=0)


@dataclass(frozen=True, eq=False)
class TrainedNetwork:
    network: Network
    loss: Loss  # without rows; it turns scores into predictions
    index_of: Mapping[str, Ints]  # per column, each level code's row of the embeddings

    def predict(self, dataset: Dataset, rows: Ints) -> Floats:
        indices = [index[dataset.feature(name).codes[rows]] for name, index in self.index_of.items()]
        return self.loss.predictions(self.network.predict(np.column_stack(indices)))


def group2vec(column: TrainingColumn, training: Training, size: int, epochs: int) -> LevelValues:
    key = ("group2vec", size, epochs)
    if key not in training.memo:
        training.memo[key] = _train(training, size, epochs)
    trained = training.memo[key]
    rows = trained.index_of[column.feature.name][column.members]
    return LevelValues(trained.network.weights["embeddings"][rows], details={"network": trained})


def _train(training: Training, size: int, epochs: int) -> TrainedNetwork:
    part_of, _ = training.inner
    last = part_of == part_of.max()  # the latest rows under a time split
    if last.all():
        raise NotApplicable("It needs enough training rows to hold some back for early stopping.")
    index_of, used = {}, 0
    for column in training.columns():
        own = np.bincount(column.ranks[~last], minlength=column.k + 1) >= min(_OWN_EMBEDDING_ROWS, len(last) // 100)
        index_of[column.feature.name] = used + (np.cumsum(own) * own)[column.rank_of]
        used += own.sum() + 1
    indices = np.column_stack([index_of[column.feature.name][column.codes] for column in training.columns()])
    loss, random = Loss.of(training.target), np.random.default_rng([training.seed, 3])
    network = Network.start(used, indices.shape[1], size, loss.constant_scores(), random)
    network.train(indices, loss, np.flatnonzero(~last), np.flatnonzero(last), epochs, random)
    return TrainedNetwork(network, loss.take(np.arange(0)), index_of)


ENTRIES = (
    Encoder(
        "group_svd",
        "Group SVD",
        "learned",
        group_svd,
        idea="A level is described by how often it meets each level of every other categorical column. "
        "Each such table of counts is compressed to its leading singular vectors.",
        formula=r"C_{\ell m} = \#\{\text{rows with } \ell \text{ and } m\}, "
        r"\quad C \approx U_d \Sigma_d V_d^\top, \quad x = (U_d \Sigma_d)_\ell",
        use="Several related id columns under a tree model; it needs no labels.",
        avoid="Independent columns, and linear models: the counts are very skewed.",
        width_text="3 for each other column",
        width=lambda k, components: components,
        parameters=(Option("components", "Components", 3, (1, 10)),),
        needs_other_columns=True,
        slow=True,
    ),
    Encoder(
        "group_entropy",
        "Group entropy",
        "learned",
        group_entropy,
        idea="A level is described by how varied each other categorical column is among its rows. "
        "An address that only ever opens one app gets zero.",
        formula=r"x = -\sum_m p_{m \mid \ell}\,\ln p_{m \mid \ell}",
        use="Fraud and bots, where sameness is the signal; it needs no labels.",
        avoid="Rare levels, whose entropy mostly reflects their count.",
        width_text="1 for each other column",
        needs_other_columns=True,
    ),
    Encoder(
        "group2vec",
        "Group2Vec",
        "learned",
        group2vec,
        idea="A small network learns a vector for each level by predicting the target from the vectors' products. "
        "It stops when held-back training rows stop improving, and the vectors become the codebook.",
        formula=r"g_i = \frac{1}{c-1}\sum_{j \ne i} e_i \odot e_j, "
        r"\quad \hat y = f\big(W\,\text{dropout}(\text{norm}(g_1, \dots, g_c)) + b\big)",
        use="Large tables with several many-level columns that interact.",
        avoid="Small tables, or when the codes must be explained.",
        width_text="the vector size",
        width=lambda k, size, epochs: size,
        parameters=(Option("size", "Vector size", 8, (2, 32)), Option("epochs", "Most epochs", 20, (1, 200))),
        uses_target=True,
        needs_other_columns=True,
        slow=True,
    ),
)
