"""The synthetic tables on which the course's experiments run."""

import string
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from encoders.arrays import Floats, Ints
from encoders.lessons.course import EXPERIMENTS
from encoders.table.dataset import Dataset, Feature, Target

ROWS = 3_000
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


def one_column(codes: Ints, classes: Floats | Ints, names: Sequence[str] = ()) -> Dataset:
    """Return a table with the nominal column "level" and a target of two classes."""
    levels = tuple(names) or tuple(f"level {code}" for code in range(codes.max() + 1))
    target = Target("class", "binary", classes.astype(float), ("no", "yes"))
    return Dataset((Feature("level", levels, codes),), (), np.empty((0, len(codes))), target, np.arange(len(codes)))


def noise(rows_per_level: int) -> Dataset:
    random = np.random.default_rng(0)
    return one_column(random.integers(ROWS // rows_per_level, size=ROWS), random.integers(2, size=ROWS))


def unequal_levels(levels: int) -> Dataset:
    """Return levels with real effects, whose sizes follow Zipf's law."""
    random, shares = np.random.default_rng(0), 1 / np.arange(1, levels + 1)
    codes = random.choice(levels, ROWS, p=shares / shares.sum())
    return one_column(codes, random.random(ROWS) < expit(random.normal(0, 0.8, levels)[codes]))


def customers(shape: str) -> Dataset:
    """Return spending by age and plan, in one of the experiment's three shapes."""
    random = np.random.default_rng(0)
    age, plan = random.uniform(20, 80, ROWS), random.integers(2, size=ROWS)
    peak = 15 - (age - 50) ** 2 / 20
    shapes = (0.7 * (age - 50), peak, np.where(plan == 1, peak, -peak))
    by_age = shapes[EXPERIMENTS["bend"].positions.index(shape)]
    spending = Target("spending", "regression", 60 + 15 * plan + by_age + random.normal(0, 5, ROWS))
    return Dataset((Feature("plan", ("basic", "plus"), plan),), ("age",), age[None, :], spending, np.arange(ROWS))


def hourly_demand(shape: str) -> Dataset:
    """Return demand by the hour of the day, in one of the experiment's three shapes."""
    random = np.random.default_rng(0)
    hour = random.integers(24, size=ROWS)
    rush_hours = 50 * np.exp(-((hour - 8) ** 2) / 2) + 50 * np.exp(-((hour - 18) ** 2) / 2)
    shapes = (2 * hour, 25 + 25 * np.cos(2 * np.pi * hour / 24), rush_hours)
    demand = 30 + shapes[EXPERIMENTS["clock"].positions.index(shape)] + random.normal(0, 8, ROWS)
    hours = Feature("hour", tuple(map(str, range(24))), hour, ranked=24)
    return Dataset((hours,), (), np.empty((0, ROWS)), Target("demand", "regression", demand), np.arange(ROWS))


def classes_of_names(kind: str) -> dict[str, int]:
    """Return the class of each name, for one of the experiment's three kinds of name."""
    random, letters = np.random.default_rng(0), list(string.ascii_lowercase)

    def with_a_slip(name: str) -> str:
        place = random.integers(1, len(name))
        return name[:place] + random.choice(letters) + name[place + 1 :]

    codes = {"".join(random.choice(letters, 6)).upper(): index % 2 for index in range(_CODES)}
    towns = [(town, label) for label, names in enumerate(_TOWNS) for town in names.split()]
    slips = {with_a_slip(town): label for town, label in towns * _SLIPS_PER_TOWN}
    words = {word: label for label, words in enumerate(_WORDS) for word in words.split()}
    return (slips, words, codes)[EXPERIMENTS["names"].positions.index(kind)]
