"""The course's chapters, and what each one's experiment asks. Their words are in course.toml."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Experiment:
    id: str
    setting: str
    question: str
    guesses: dict[str, str]  # titles by key
    why: str
    control: str
    control_title: str
    positions: list[Any]
    default: int | str
    sample: str | None = None  # the sample table that it runs on, unless the control chooses one


@dataclass(frozen=True)
class Chapter:
    id: str
    title: str
    minutes: int
    introduction: str
    exercise: str | None = None


_COURSE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
EXPERIMENTS = {
    name: Experiment(name, **facts.pop("experiment")) for name, facts in _COURSE.items() if "experiment" in facts
}
CHAPTERS = {name: Chapter(name, **facts) for name, facts in _COURSE.items()}
