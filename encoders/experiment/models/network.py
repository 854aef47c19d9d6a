"""A neural network with one hidden layer. It takes the steps of scikit-learn's, without its cost per batch."""

from dataclasses import dataclass

import numpy as np

from encoders.arrays import Floats, Matrix
from encoders.experiment.design import Design
from encoders.experiment.models.trained import ModelEntry, Trained
from encoders.messages import InputError
from encoders.methods.losses import Loss
from encoders.methods.training import Training

# scikit-learn's defaults. Training stops after more than `_PATIENCE` epochs that each gain under `_TOLERANCE`.
_BATCH, _PENALTY, _TOLERANCE, _PATIENCE = 200, 1e-4, 1e-4, 10
_BLOWN_UP = 1e6  # a constant guess has a mean loss below 4


class Layers:
    """Both layers as views of one vector, so that a step moves them all at once."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        sizes = [inputs * hidden, hidden * outputs, hidden, outputs]
        self.vector = np.zeros(sum(sizes))
        first, second, self.first_bias, self.second_bias = np.split(self.vector, np.cumsum(sizes)[:-1])
        self.first, self.second = first.reshape(inputs, hidden), second.reshape(hidden, outputs)
        self.weights = self.vector[: first.size + second.size]  # what is penalised

    def draw(self, random: np.random.RandomState) -> None:
        """Glorot and Bengio's uniform start."""
        for weights, bias in ((self.first, self.first_bias), (self.second, self.second_bias)):
            bound = np.sqrt(6 / sum(weights.shape))
            weights[:], bias[:] = (
                random.uniform(-bound, bound, weights.shape),
                random.uniform(-bound, bound, bias.shape),
            )


@dataclass(frozen=True, eq=False)
class NetworkPredictor:
    layers: Layers
    loss: Loss  # without rows

    def __call__(self, design: Design) -> Floats:
        hidden = np.tanh(design.dot(self.layers.first) + self.layers.first_bias)
        return self.loss.predictions(hidden @ self.layers.second + self.layers.second_bias)


def _backpropagate(layers: Layers, inputs: Matrix, loss: Loss, slope: Layers) -> float:
    """The batch's penalised mean loss. Its slope is written into `slope`."""
    hidden = np.tanh(inputs @ layers.first + layers.first_bias)
    total, at_output = loss(hidden @ layers.second + layers.second_bias)
    at_hidden = np.dot(at_output, layers.second.T) * (1 - hidden * hidden)
    ones = np.ones(len(hidden))  # a product sums short columns several times faster than `sum`
    slope.first[:], slope.first_bias[:] = inputs.T @ at_hidden, ones @ at_hidden
    slope.second[:], slope.second_bias[:] = hidden.T @ at_output, ones @ at_output
    slope.weights += _PENALTY * layers.weights
    rows = len(hidden) if loss.weights is None else loss.weights.sum()
    slope.vector /= rows
    return float(total + _PENALTY / 2 * (layers.weights @ layers.weights)) / rows


def _train(
    design: Design,
    training: Training,
    loss: Loss,
    hidden_units: int,
    learning_rate: float,
    momentum: float,
    epochs: int,
) -> Trained:
    shape = design.width, hidden_units, loss.truth.shape[1]
    layers, slope, random = Layers(*shape), Layers(*shape), np.random.RandomState(training.seed)
    layers.draw(random)
    inputs, order = design.matrix(keep_sparse=True), np.arange(design.rows)
    velocity, best, stalled = np.zeros_like(layers.vector), np.inf, 0
    predictor = NetworkPredictor(layers, loss.take(order[:0]))
    for _ in range(epochs):
        order, mean_loss = order[random.permutation(design.rows)], 0.0
        with np.errstate(over="ignore", invalid="ignore"):  # said in plain words below
            for start in range(0, design.rows, _BATCH):
                rows = order[start : start + _BATCH]
                mean_loss += _backpropagate(layers, inputs[rows], loss.take(rows), slope) * len(rows) / design.rows
                step = learning_rate * slope.vector
                velocity = momentum * velocity - step
                layers.vector += momentum * velocity - step  # Nesterov's look ahead
        if not mean_loss < _BLOWN_UP:
            raise InputError("The neural network's weights grew without limit. Lower its learning rate.")
        stalled = stalled + 1 if mean_loss > best - _TOLERANCE else 0
        best = min(best, mean_loss)
        if stalled > _PATIENCE:
            return Trained(predictor)
    return Trained(predictor, notes=(f"The neural network was still improving after its {epochs} epochs.",))


NETWORK = ModelEntry(
    "mlp",
    "Neural network",
    "One hidden layer, which can bend and combine the columns. It needs them scaled.",
    _train,
    ("hidden_units", "epochs", "learning_rate", "momentum"),
    phrase="a neural network",
    in_script="It takes the steps of sklearn.neural_network.MLP{estimator}, with tanh and SGD.",
)
