"""The course: a path of 45 minutes through the experiments and exercises."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    id: str  # an experiment's, except for the first and the last step
    title: str
    minutes: int
    introduction: str
    exercise: str | None = None


STEPS = {
    step.id: step
    for step in (
        Step(
            "numbers",
            "Why numbers",
            6,
            "A model multiplies and adds, and nobody can multiply “M” by 0.4. So an encoder gives each level "
            "of a column one or more numbers. The table of those numbers is its codebook.",
            "codebook",
        ),
        Step("order", "False order", 4, "The simplest codebook counts 0, 1, 2. But rent is not less than a mortgage."),
        Step("width", "Width", 3, "A flag for each level invents no order. With 40,000 postcodes it gets wide."),
        Step("smoothing", "Rare levels", 4, "One column is enough if it holds what matters: the level's mean target."),
        Step("leakage", "Leakage", 7, "A code made from the target can smuggle the answer into the test.", "leak"),
        Step("luck", "Luck", 3, "Even an honest score is one draw of the test rows."),
        Step("model", "The model matters", 5, "No encoder is good by itself. It is good for a model.", "choose"),
        Step("bend", "Line and curve", 4, "Numbers can be encoded too, and so can two columns together."),
        Step("names", "What a name means", 4, "So far a level's name was only a label. It can also be read."),
        Step(
            "yours",
            "Your own table",
            5,
            "Which encoder wins depends on the table, so measure it on yours. Guess first here too.",
        ),
    )
}
