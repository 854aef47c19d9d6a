"""The coefficient table of a run's table."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from encoders.insight.association import p_text
from encoders.insight.candidates import SIGNIFICANT
from encoders.insight.coefficients import COLLINEAR, SEPARATED, Coefficients, coefficients
from encoders.lab.whole_table import whole_table_training
from encoders.messages import NotApplicable, counted, quote
from encoders.methods.catalogue import CATALOGUE
from encoders.present import column_tables
from pages.parts.server.runs import PastRun
from pages.parts.server.workspace import Workspace
from pages.parts.shared import text, waiting, widgets

_PROBLEMS = {COLLINEAR: "Collinear", SEPARATED: "Separated", "": ""}


def coefficient_table(space: Workspace, shown: PastRun) -> None:
    settings, dataset = shown.recipe.settings, space.tagged_for(shown.recipe).dataset
    offered = {
        name: entry.title for name, entry in CATALOGUE.items() if entry.family in ("order", "flags") or name == "woe"
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        encoder = st.selectbox("Encoding", index=list(offered).index("dummy"), width=260, **widgets.titled(offered))
        try:
            training = space.compute(whole_table_training, dataset, settings)
            found = waiting.result(space.jobs, coefficients, training, settings, encoder, doing="Fitting", slow=True)
        except NotApplicable as reason:
            text.info(str(reason))
            return

        def compare_significant() -> None:
            with space.reporting():
                space.show(space.start(replace(settings, encoders=(encoder, SIGNIFICANT + encoder)), like=shown))

        st.button("Compare all columns against the significant ones", on_click=compare_significant)
    formats = {
        **dict.fromkeys(["B", "Odds ratio"], "%.5g"),
        **dict.fromkeys(["Level", "Against"], st.column_config.TextColumn(width=180)),
        "Column": st.column_config.TextColumn(pinned=True),
        "Correlation": st.column_config.NumberColumn(format="%.3f", help="Of this term alone with the target."),
    }
    widgets.table(_to_read(found), formats, most_rows=22)
    for sentence in _explanations(found):
        text.caption(sentence)


def _to_read(found: Coefficients) -> pd.DataFrame:
    """Narrow enough to fit: one interval, and one word for a problem."""
    table = column_tables.coefficients_table(found)
    effect = "B" if found.task == "regression" else "Odds ratio"
    ends = zip(table[f"{effect} from"], table[f"{effect} to"], strict=True)
    shown = {
        **({"Class": table["Class"]} if found.task == "multiclass" else {}),
        "Column": table["Column"].fillna(table["Term"]),
        "Level": table["Level"],
        "Against": table["Against"],
        "B": table["B"],
        effect: table[effect],
        "95% interval": ["" if pd.isna(low) else _interval(low, high) for low, high in ends],
        "Wald p": ["" if pd.isna(p_value) else p_text(p_value) for p_value in table["Wald p"]],
        "Correlation": table["Correlation with the target"],
        **({"Problem": table["Problem"].map(_PROBLEMS)} if table["Problem"].any() else {}),
    }
    return pd.DataFrame(shown)


def _interval(low: float, high: float) -> str:
    """With as many digits as it takes to tell the ends apart."""
    digits = next((count for count in range(3, 9) if f"{low:.{count}g}" != f"{high:.{count}g}"), 3)
    return " to ".join(f"{end:,.0f}" if 1_000 <= abs(end) < 1e9 else f"{end:.{digits}g}" for end in (low, high))


def _explanations(found: Coefficients) -> list[str]:
    model, unit = "Least squares", "the target"
    if found.is_logged:
        unit = "the target's logarithm (0.1 is about 10%)"
    if found.task == "binary":
        model, unit = "Logistic regression", f"the log odds of {quote(found.table['for_class'].iloc[0])}"
    elif found.task == "multiclass":
        model, unit = "Multinomial regression", f"the log odds of the class against {quote(found.base_class)}"
    sentences = [
        f"{model} without a penalty, on all rows, which it takes to be independent. B is the change in {unit} from the "
        "level under Against to the level named, or per unit of any other term. Wald p is the chance of so large a B "
        "if the term had no effect. Significant columns (p below 0.05) are chosen afresh inside each training fold."
    ]
    if (found.table["problem"] == COLLINEAR).any():
        sentences.append("Collinear: earlier terms already determine this one, and so carry its effect.")
    if found.separated_rows:
        sentences.append(
            f"Separated: a class can be ruled out for {counted(found.separated_rows, 'row')}, typically by a rare "
            "level, so no finite B fits. If that is a column's first level, all of its terms are affected: pool rare "
            "levels, or change the order."
        )
    return sentences
