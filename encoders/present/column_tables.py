"""Findings about columns as data frames: importance, the study's method and coefficients."""

from collections.abc import Sequence

import pandas as pd

from encoders.insight.advice import Advice
from encoders.insight.coefficients import Coefficients
from encoders.insight.importance import Importance
from encoders.present.plain_words import describe_column_advice, describe_group
from encoders.present.tables import choice_title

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


def importance_table(importance: Importance) -> pd.DataFrame:
    """The largest loss first. Columns that this target leaves empty are left out."""
    rows = [
        {
            "Column": column.name,
            "Loss without it": column.loss,
            "Clearly needed": "Yes" if column.matters else "No",
            "Information value": column.profile.information_value,
            "Class": column.profile.about if importance.task == "multiclass" else None,
            "Highest": describe_group(column.profile.highest, column.profile),
            "Lowest": describe_group(column.profile.lowest, column.profile),
            "Encoder": choice_title(column.encoder) if column.encoder else "",
            "Reason": describe_column_advice(column, importance),
        }
        for column in importance.columns
    ]
    unused = {"binary": ["Class"], "multiclass": ["Information value"], "regression": ["Class", "Information value"]}
    return pd.DataFrame(rows).drop(columns=unused[importance.task])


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
