"""A small neural network: one hidden layer, trained by gradient descent with momentum."""

from typing import Any

from encoders.experiment.design import Design
from encoders.experiment.models.entry import ModelEntry, ModelParameter
from encoders.experiment.models.learners import train_learner
from encoders.experiment.models.trained import Trained
from encoders.methods.losses import Loss
from encoders.methods.training import Training


def network(task: str, seed: int, hidden_units: int, learning_rate: float, momentum: float, epochs: int) -> Any:
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    return (MLPRegressor if task == "regression" else MLPClassifier)(
        hidden_layer_sizes=(hidden_units,),
        activation="tanh",
        solver="sgd",
        learning_rate_init=learning_rate,
        momentum=momentum,
        max_iter=epochs,
        random_state=seed,
    )


def _train(design: Design, training: Training, loss: Loss, **parameters: Any) -> Trained:
    unfinished = f"The neural network was still improving after its {parameters['epochs']} epochs."
    return train_learner(network(loss.task, training.seed, **parameters), design, loss, unfinished=unfinished)


NETWORK = ModelEntry(
    "mlp",
    "Neural network",
    "One hidden layer, which can bend and combine the columns. It needs them scaled.",
    _train,
    (
        ModelParameter("hidden_units", "Hidden units"),
        ModelParameter("epochs", "Epochs", 10),
        ModelParameter("learning_rate", "Learning rate", 0.01),
        ModelParameter("momentum", "Momentum", 0.05),
    ),
    estimator=network,
)
