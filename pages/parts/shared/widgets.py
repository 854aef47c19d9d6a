"""Widgets that show the workspace's state and write changes back, and charts in the page's style."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from encoders.insight.verdict import Verdict
from encoders.lab.recipe import OPTIONS
from encoders.messages import quote
from encoders.methods.embedding import offered_models
from encoders.methods.entry import Encoder, Value
from encoders.options import Option
from encoders.present.colours import FAMILY_COLOURS, INK
from pages.parts.server.workspace import Workspace
from pages.parts.shared import layout, text

if TYPE_CHECKING:
    from encoders.present.style import Chart

_MOST_SEGMENTS = 4


def bound(
    widget: Callable[..., Any], label: str, value: Any, change: Callable[[Any], None], key: str, /, **more: Any
) -> None:
    """The value always comes from the workspace, so it survives page switches and refused changes."""
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: change(st.session_state[key]), **more)


def option(space: Workspace, name: str, **more: Any) -> None:
    """Draw the control of one of the recipe's options. `more` overrides what its declaration gives the widget."""

    def change(value: Any) -> None:
        space.update(**{name: value})

    _control(OPTIONS[name], space.recipe.option(name), change, f"option_{name}", **more)


def naming(space: Workspace) -> None:
    """Draw the fields in which the user says what to call the outcome and the rows."""
    tags = space.tagged.tags
    outcome = f"{quote(tags.target)} being {quote(tags.positive)}" if tags.task == "binary" else quote(tags.target)
    labels = {"outcome_name": f"A name for {outcome}", "rows_name": "A name for the rows, such as customers"}
    with st.popover("Name the outcome and the rows", icon=":material/edit:"):
        for name, label in labels.items():

            def change(typed: str, name: str = name) -> None:
                space.update(**{name: typed.strip() or None})

            value = space.recipe.option(name) or ""
            bound(st.text_input, text.safe(label), value, change, f"option_{name}", max_chars=60, width=420)


def target_label(of_class: str | None = None) -> str:
    """Return an axis title for the target's mean, or for a class's share, in the user's words if there are any."""
    space = layout.workspace()
    assert space
    target, name = space.tagged.dataset.required_target, space.recipe.judging.outcome_name
    if target.task == "regression":
        return f"Mean {name or target.name}"
    if name and target.task == "binary":
        return f"Share with the outcome {name}"
    return f"Share with {name or target.name} = {of_class or target.classes[-1]}"


def _control(
    declared: Option,
    value: Any,
    change: Callable[[Any], None],
    key: str,
    /,
    label: str = "",
    slider: bool = False,
    **more: Any,
) -> None:
    widget: Callable[..., Any] = st.toggle
    shown: dict[str, Any] = {"help": declared.help or None}
    if declared.bounds:
        widget, kind, high = st.number_input, declared.kinds[0], declared.bounds[1]
        shown |= {"step": 1 if kind is int else 0.05 if high <= 1 else 0.1, "format": "%g"}
        if slider:
            widget, shown = st.slider, shown | {"min_value": kind(declared.bounds[0]), "max_value": kind(high)}
    elif declared.check_text:
        widget, shown = st.selectbox, shown | {"options": offered_models() or [value], "width": 240}
    elif declared.titles and len(declared.titles) <= _MOST_SEGMENTS:
        widget, shown = st.segmented_control, shown | titled(declared.titles) | {"required": True}
    elif declared.choices:
        widget, shown = st.selectbox, shown | titled({each: each.strip() or "space" for each in declared.choices})
    bound(widget, label or declared.title, value, change, key, **shown | more)


def titled(titles: Mapping[Any, str]) -> dict[str, Any]:
    return {"options": list(titles), "format_func": titles.__getitem__}


def family_dot(family: str) -> str:
    return f':color[●]{{foreground="{FAMILY_COLOURS[family]}"}}'


def parameter_controls(space: Workspace, entry: Encoder, prefixed: bool = False) -> None:
    def change(name: str, value: Value) -> None:
        chosen = space.recipe.settings.parameters
        space.update(parameters=chosen | {entry.id: chosen.get(entry.id, {}) | {name: value}})

    values = entry.parameter_values(space.recipe.settings.parameters.get(entry.id, {}))
    for each in entry.parameters:
        label = f"{entry.title}: {each.title.lower()}" if prefixed else each.title
        key = f"parameter_{entry.id}_{each.name}"
        _control(each, values[each.name], partial(change, each.name), key, label, slider=True)


def _type_size() -> int:
    return 17 if layout.presenting() else 13


def _specification(drawing: "Chart", size: int) -> dict[str, Any]:
    ink = {"labelFontSize": size, "titleFontSize": size, "labelColor": INK, "titleColor": INK}
    # Altair's own check of the whole chart is left to the tests: it takes longer than the rest of a page.
    return drawing.to_dict(validate=False) | {"config": {"axis": ink, "legend": ink, "text": {"fontSize": size}}}


def chart(drawing: "Chart", description: str) -> None:
    st.vega_lite_chart(spec=_specification(drawing, _type_size()), width="stretch", alt=description)


def verdict_chart(space: Workspace, draw: Callable[[Verdict], "Chart"], verdict: Verdict, description: str) -> None:
    """Built once for everyone who shares the run, since Altair takes longer than the rest of the page."""
    built = space.compute(_drawn, draw, verdict, _type_size())
    st.vega_lite_chart(spec=deepcopy(built), width="stretch", alt=description)  # Streamlit changes what it is given


def _drawn(draw: Callable[[Verdict], "Chart"], verdict: Verdict, size: int) -> dict[str, Any]:
    return _specification(draw(verdict), size)


def figure(drawing: Any, description: str) -> None:
    if layout.presenting():
        drawing.update_layout(font_size=17, legend_font_size=17).update_xaxes(tickfont_size=16).update_yaxes(
            tickfont_size=16
        )
    st.plotly_chart(drawing, config={"displaylogo": False, "showSendToCloud": False}, alt=description)


def table(
    frame: pd.DataFrame,
    formats: Mapping[str, Any] | None = None,
    most_rows: int = 14,
) -> None:
    """Decimals get three places unless `formats` has a format or a column configuration for them."""
    decimals = {name: "%.3f" for name, kind in frame.dtypes.items() if pd.api.types.is_float_dtype(kind)}
    columns = {
        name: st.column_config.NumberColumn(format=shown) if isinstance(shown, str) else shown
        for name, shown in (decimals | dict(formats or {})).items()
    }
    height: Any = "content" if len(frame) <= most_rows else 35 * most_rows + 20
    st.dataframe(frame, column_config=columns, hide_index=True, height=height, placeholder="")
