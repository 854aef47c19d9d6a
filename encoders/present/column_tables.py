"""Findings about columns as data frames: importance, the study's method and coefficients."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from encoders.insight.advice import Advice
from encoders.insight.alternatives import ColumnEncoders
from encoders.insight.coefficients import Coefficients
from encoders.insight.importance import Importance
from encoders.insight.profiles import Profile
from encoders.present.plain_words import describe_column_advice, describe_group
from encoders.present.tables import choice_title

SHUFFLED_LOSS = "Loss when shuffled"
_COEFFICIENT_TITLES = {
    "for_class": "Class",
    "term": "Term",
    "column": "Column",
    "level": "Level",
    "reference": "Against",
    "b": "B",
    "low": "B from",
    "high": "B to",
    "standard_error": "Standard error",
    "wald_p": "Wald p",
    "odds_ratio": "Odds ratio",
    "odds_ratio_low": "Odds ratio from",
    "odds_ratio_high": "Odds ratio to",
    "correlation": "Correlation with the target",
    "problem": "Problem",
}


def importance_table(importance: Importance, encoders: Mapping[str, ColumnEncoders] | None = None) -> pd.DataFrame:
    """Return a row per column, the largest loss first. With `encoders`, it says which suits each."""
    rows = []
    for column in importance.columns:
        row = {
            "Column": column.name,
            "Loss without it": column.loss,
            "Clearly needed": "Yes" if column.matters else "No",
            "Ranked with": ", ".join(column.together),
            **_profile_cells(column.profile, importance),
        }
        if encoders is not None:
            found = encoders.get(column.name)
            row["Encoder"] = choice_title(found.best) if found else ""
            row["Reason"] = describe_column_advice(found, importance.task) if found else ""
        rows.append(row)
    return pd.DataFrame(rows)


def importance_to_read(importance: Importance) -> pd.DataFrame:
    """Return the same table with the losses written as the scores are, and without an empty column."""
    table = importance_table(importance).rename(columns={"Loss without it": SHUFFLED_LOSS})
    table[SHUFFLED_LOSS] = table[SHUFFLED_LOSS].map(importance.metric.format)
    return table if table["Ranked with"].any() else table.drop(columns="Ranked with")


def _profile_cells(profile: Profile | None, importance: Importance) -> dict[str, Any]:
    by_task: dict[str, dict[str, Any]] = {
        "binary": {"Information value": profile and profile.information_value},
        "multiclass": {"Class": profile.about if profile else ""},
    }
    return {
        **by_task.get(importance.task, {}),
        "Highest": describe_group(profile.highest, profile) if profile else "",
        "Lowest": describe_group(profile.lowest, profile) if profile else "",
    }


def study_table(advice: Sequence[Advice]) -> pd.DataFrame:
    rows = [
        {
            "Column": each.column,
            "Relates to the target": "Yes" if each.association.related else "No evidence",
            "Adjusted p": each.association.adjusted_p_value,
            "The rule's encoder": choice_title(each.recommendation.encoder),
            "The rule's reason": each.recommendation.reason,
        }
        for each in advice
    ]
    return pd.DataFrame(rows)


def study_table_to_read(advice: Sequence[Advice]) -> pd.DataFrame:
    """With "<" before a p-value that is only the least that the shuffles can show."""
    written = [each.association.adjusted_p_text for each in advice]
    return study_table(advice).assign(**{"Adjusted p": written})


def coefficients_table(found: Coefficients) -> pd.DataFrame:
    odds = ["odds_ratio", "odds_ratio_low", "odds_ratio_high"]
    unused = {"binary": ["for_class"], "multiclass": [], "regression": ["for_class", *odds]}[found.task]
    return found.table[[name for name in _COEFFICIENT_TITLES if name not in unused]].rename(columns=_COEFFICIENT_TITLES)
