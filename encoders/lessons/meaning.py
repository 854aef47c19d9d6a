"""An experiment: what a level's name tells a model, when every name in the test is new."""

import string

import numpy as np
import pandas as pd

from encoders.experiment.fitting import Trial
from encoders.experiment.settings import Settings, Split
from encoders.experiment.splits import plan_splits
from encoders.insight.candidates import candidate
from encoders.messages import NotApplicable
from encoders.table.dataset import Dataset, Feature, Target

KINDS = SLIPS, WORDS, CODES = ("Towns with typing slips", "Animals and foods", "Random codes")
WAYS = {"One-hot": "one_hot", "N-grams": "string", "Language model": "language_model"}

_TOWNS = (
    "Antwerp Bologna Coimbra Dresden Edinburgh Florence",
    "Granada Helsinki Innsbruck Krakow Limerick Marseille",
)
_WORDS = (
    "badger beaver camel cheetah dolphin donkey eagle elephant falcon ferret fox giraffe gorilla hamster hedgehog "
    "horse jaguar kangaroo leopard lion lizard monkey moose otter owl panda parrot penguin raccoon raven rhino "
    "sparrow squirrel tiger tortoise walrus weasel whale wolf zebra",
    "almond apple bagel banana biscuit bread broccoli butter cabbage carrot cheese cherry chocolate croissant "
    "cucumber dumpling garlic grape honey lasagne lemon lentil mango muffin noodle olive omelette onion pancake "
    "pasta peach pizza porridge potato pudding rice salad soup tomato yoghurt",
)
_SLIPS_PER_TOWN, _CODES = 8, 80


def named_rows(kind: str) -> dict[str, int]:
    """Synthetic: each name's class. A name has one row, so no test row's name is ever met in training."""
    random, letters = np.random.default_rng(0), list(string.ascii_lowercase)

    def with_a_slip(name: str) -> str:
        place = random.integers(1, len(name))
        return name[:place] + random.choice(letters) + name[place + 1 :]

    if kind == WORDS:
        return {word: label for label, words in enumerate(_WORDS) for word in words.split()}
    if kind == SLIPS:
        towns = [(town, label) for label, names in enumerate(_TOWNS) for town in names.split()]
        return {with_a_slip(town): label for town, label in towns * _SLIPS_PER_TOWN}
    return {"".join(random.choice(letters, 6)).upper(): index % 2 for index in range(_CODES)}


def new_names(kind: str) -> pd.DataFrame:
    """Each way's ROC AUC over five folds; or, for a language model that is not at hand, the reason."""
    classes = named_rows(kind)
    rows, settings = np.arange(len(classes)), Settings(split=Split(repeats=1))
    target = Target("class", "binary", np.array(list(classes.values()), float), ("first", "second"))
    dataset = Dataset((Feature("name", tuple(classes), rows),), (), np.empty((0, len(rows))), target, rows)
    trials = [Trial(dataset, settings, fold.train, fold.test) for fold in plan_splits(dataset, settings).folds]
    found: list[tuple[str, float, str | None]] = []
    for way, encoder in WAYS.items():
        try:
            scores = [trial.fit(candidate(encoder, settings)).test.score("roc_auc") for trial in trials]
            found.append((way, float(np.mean(scores)), None))
        except NotApplicable as reason:
            found.append((way, np.nan, str(reason)))
    return pd.DataFrame(found, columns=["way", "score", "skipped"])
