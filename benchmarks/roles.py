"""How often the suggested role is the right one, by the model-labelled roles in roles.toml.

`python -m benchmarks.roles --misses` also lists the wrong and the unsure columns, except those held out.
"""

import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.output import section
from benchmarks.tables import REAL, r_table
from encoders.table.column import Table
from encoders.table.reading import read_table
from encoders.table.suggesting.giveaway import find_giveaways
from encoders.table.suggesting.roles import suggested_role
from encoders.table.suggesting.target import suggest_task

LABELS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
# Table, target and column: two leaks, then honest predictors that are as strong as any we know.
STRONG_COLUMNS = (
    ("MASS/birthwt", "low", "bwt"),
    ("midwest_survey.csv", "Census_Region", "In_what_ZIP_code_is_your_home_located"),
    ("datasets/iris", "Species", "Petal.Width"),
    ("breast-cancer-wisconsin.data", "column_11", "column_3"),
    ("palmerpenguins/penguins", "species", "flipper_length_mm"),
    ("ggplot2/diamonds", "price", "carat"),
    ("employee_salaries.csv", "current_annual_salary", "employee_position_title"),
)


def labelled_table(name: str) -> Table:
    if "/" not in name:
        return read_table(REAL / name)
    # R's row numbers are left out: they would be an easy right answer in every table.
    return read_table(r_table(name))


def judged(group: str) -> Iterator[dict[str, object]]:
    for name, labels in LABELS[group].items():
        label_of = {column: label for label, columns in labels.items() for column in columns}
        for position, column in enumerate(labelled_table(name)):
            label, suggestion = label_of[column.name], suggested_role(column, position == 0)
            accepted = ["nominal", "ordinal", "numeric"] if label == "two values" else label.split(" or ")
            yield {
                "table": name,
                "column": column.name,
                "label": label,
                "suggested": suggestion.role,
                "right": suggestion.role in accepted,
                "unsure": suggestion.unsure,
                "hard": column.distinct > 2 and (column.kind == "text" or column.is_whole),
            }


def _shares(group: str, columns: pd.DataFrame) -> dict[str, object]:
    right, unsure = columns["right"], columns["unsure"]
    counted = {
        "Right": right,
        "Wrong, marked unsure": ~right & unsure,
        "Wrong and sure": ~right & ~unsure,
        "Marked unsure": unsure,
    }
    shares = {title: f"{chosen.mean():.1%} ({chosen.sum()})" for title, chosen in counted.items()}
    return {"Tables": f"{group} ({columns['table'].nunique()})", "Columns": len(columns)} | shares


def roles(misses: bool = False) -> None:
    labelled = [group for group in LABELS if group != "targets"]
    groups = {group: pd.DataFrame(judged(group)) for group in labelled if group != "real" or REAL.exists()}
    section("Suggested roles", [_shares(group, columns) for group, columns in groups.items()])
    section(
        "Only text and whole numbers with three values or more",
        [_shares(group, columns[columns["hard"]]) for group, columns in groups.items()],
    )
    if misses:
        seen = pd.concat(columns for group, columns in groups.items() if group != "held out")
        section("Wrong or unsure", seen[~seen["right"] | seen["unsure"]].drop(columns="hard").to_dict("records"))


def _strength(name: str, target: str, column: str) -> dict[str, object]:
    table = labelled_table(name)
    continuous = suggest_task(table[target])[0] == "regression"
    tree = (DecisionTreeRegressor if continuous else DecisionTreeClassifier)(min_samples_leaf=2, random_state=0)
    outcome = table[target].numbers if continuous else table[target].classes.codes
    folds = KFold(5, shuffle=True, random_state=0)
    score = cross_val_score(tree, table[column].levels.codes[:, None], outcome, cv=folds).mean()
    found = find_giveaways(table, table[target], continuous)
    verdicts = {each: "ignored" if giveaway.is_certain else "asked about" for each, giveaway in found.items()}
    alone = f"R² {score:.2f}" if continuous else f"accuracy {score:.2f}"
    return {"Table": name, "Column": column, "A tree on it alone": alone, "It is": verdicts.get(column, "left alone")}


def giveaways() -> None:
    section("Strong columns", [_strength(*case) for case in STRONG_COLUMNS if "/" in case[0] or REAL.exists()])


if __name__ == "__main__":
    roles(misses="--misses" in sys.argv)
    giveaways()
