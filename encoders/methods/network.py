"""The Group2Vec network in NumPy: embeddings, group products, batch normalisation, dropout, output."""

from dataclasses import dataclass, field

import numpy as np

from encoders.arrays import Floats, Ints
from encoders.methods.losses import Loss

_EPSILON = 1e-5
_DROPOUT = 0.2
_RATE, _EMBEDDING_RATE = 0.02, 0.05
_PATIENCE = 3


@dataclass
class Network:
    """All columns share one table of embeddings; a row of input holds one index per column."""

    weights: dict[str, Floats]
    centre: Floats  # the statistics that stand in for a batch's own outside training
    variance: Floats
    curve: list[tuple[float, float]] = field(default_factory=list)  # per epoch: training and held-back loss
    best_epoch: int = 0

    @classmethod
    def start(cls, levels: int, columns: int, size: int, bias: Floats, random: np.random.Generator) -> "Network":
        width = columns * size
        weights = {
            # Near 1, a product starts out as a sum, so main effects are learned before interactions.
            "embeddings": 1 + 0.01 * random.standard_normal((levels, size)),
            "gain": np.ones(width),
            "shift": np.zeros(width),
            "output": 0.1 / np.sqrt(width) * random.standard_normal((width, len(bias))),
            "bias": bias.astype(float),
        }
        return cls(weights, np.zeros(width), np.ones(width))

    def groups(self, indices: Ints) -> tuple[Floats, Floats, Floats]:
        own = self.weights["embeddings"].take(indices, axis=0)
        others = (own.sum(axis=1, keepdims=True) - own) / (indices.shape[1] - 1)
        return (own * others).reshape(len(indices), -1), own, others

    def predict(self, indices: Ints) -> Floats:
        scale = self.weights["gain"] / np.sqrt(self.variance + _EPSILON)
        chunks = np.array_split(indices, len(indices) // 20_000 + 1)
        hidden = ((self.groups(chunk)[0] - self.centre) * scale + self.weights["shift"] for chunk in chunks)
        return np.concatenate([each @ self.weights["output"] for each in hidden]) + self.weights["bias"]

    def gradients(self, indices: Ints, loss: Loss, kept: Floats) -> tuple[float, dict[str, Floats]]:
        """Return the batch's summed loss and its gradients. The embeddings' are per row and column of the batch."""
        weights = self.weights
        groups, own, others = self.groups(indices)
        centred = groups - groups.mean(axis=0)
        spread = np.sqrt((centred**2).mean(axis=0) + _EPSILON)
        normal = centred / spread
        hidden = (normal * weights["gain"] + weights["shift"]) * kept
        value, at_output = loss(hidden @ weights["output"] + weights["bias"])
        at_hidden = at_output @ weights["output"].T * kept
        at_shift, at_gain = at_hidden.sum(axis=0), (at_hidden * normal).sum(axis=0)
        at_groups = (at_hidden - (at_shift + normal * at_gain) / len(indices)) * (weights["gain"] / spread)
        at_groups = at_groups.reshape(own.shape)
        through = at_groups * own / (indices.shape[1] - 1)
        return value, {
            "embeddings": at_groups * others + through.sum(axis=1, keepdims=True) - through,
            "gain": at_gain,
            "shift": at_shift,
            "output": hidden.T @ at_output,
            "bias": at_output.sum(axis=0),
        }

    def train(
        self, indices: Ints, loss: Loss, learn: Ints, check: Ints, epochs: int, random: np.random.Generator
    ) -> None:
        """Train by Adagrad on the `learn` rows, and keep the epoch with the lowest loss on the `check` rows."""
        squares = {name: np.zeros_like(weight) for name, weight in self.weights.items()}
        batch_size = int(np.clip(len(learn) // 40, 32, 2_048))
        best = (np.inf, self.weights, self.centre, self.variance)
        for epoch in range(1, epochs + 1):
            total, order = 0.0, random.permutation(learn)
            for batch in np.array_split(order, max(len(learn) // batch_size, 1)):
                kept = (random.random((len(batch), len(self.centre)), np.float32) > _DROPOUT) / (1 - _DROPOUT)
                value, gradients = self.gradients(indices[batch], loss.take(batch), kept)
                total += value
                self._step(indices[batch], gradients, squares)
            groups = self.groups(indices[order[:20_000]])[0]
            self.centre, self.variance = groups.mean(axis=0), groups.var(axis=0)
            held_back = loss.take(check)(self.predict(indices[check]))[0] / len(check)
            self.curve.append((total / len(learn), held_back))
            if held_back < best[0]:
                weights = {name: weight.copy() for name, weight in self.weights.items()}
                best, self.best_epoch = (held_back, weights, self.centre, self.variance), epoch
            elif epoch - self.best_epoch >= _PATIENCE:
                break
        _, self.weights, self.centre, self.variance = best

    def _step(self, indices: Ints, gradients: dict[str, Floats], squares: dict[str, Floats]) -> None:
        touched, summed = sum_by_index(indices, gradients.pop("embeddings"))
        squares["embeddings"][touched] += summed**2
        # The added 1 keeps a rare level's first steps small, so that it cannot memorise its few labels.
        self.weights["embeddings"][touched] -= _EMBEDDING_RATE * summed / np.sqrt(squares["embeddings"][touched] + 1)
        for name, gradient in gradients.items():
            squares[name] += gradient**2
            self.weights[name] -= _RATE * gradient / np.sqrt(squares[name] + 1e-8)


def sum_by_index(indices: Ints, gradients: Floats) -> tuple[Ints, Floats]:
    touched, position = np.unique(indices.ravel(), return_inverse=True)
    by_component = gradients.reshape(indices.size, -1).T
    return touched, np.stack([np.bincount(position, component) for component in by_component], axis=1)
