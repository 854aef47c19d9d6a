"""The report's two interactive parts, "What is it worth?" and "What if?", as a piece of HTML that needs no network."""

import base64
import hashlib
from dataclasses import asdict
from importlib.resources import files

import jinja2
from markupsafe import Markup

from encoders.insight.decisions import Worth
from encoders.model.outcome import Outcome
from encoders.model.what_if import WhatIf
from encoders.present.colours import NEGATIVE, POSITIVE
from encoders.present.plain_words import describe_success, successes_name

_SCRIPT = files(__package__).joinpath("explore.js").read_text(encoding="utf-8")
# A page with this policy runs our one script and nothing else, and can fetch nothing.
POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    f"script-src 'sha256-{base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()}'"
)


def rendered(template: str, **values: object) -> str:
    """Return one of this folder's templates, filled in with every value escaped."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    source = files(__package__).joinpath(template).read_text(encoding="utf-8")
    return environment.from_string(source).render(**values)


def explorer(outcome: Outcome, worth: Worth | None, what_if: WhatIf | None, with_title: bool = True) -> Markup:
    """Return the parts that apply, with their data and their script."""
    outputs = range(len(what_if.base) if what_if else 0)
    data = {
        "worth": worth
        and worth.curve.to_dict("list")
        | {
            "of_negatives": worth.sought == 0,
            "rows_name": outcome.rows_name,
            "successes_name": successes_name(worth, outcome),
        },
        "what_if": what_if and asdict(what_if),
        "quantities": [outcome.quantity(output) for output in outputs],
    }
    return Markup(
        rendered(
            "explore.html",
            outcome=outcome,
            worth=worth,
            about_worth=worth and describe_success(worth, outcome),
            what_if=what_if,
            with_title=with_title,
            raising=POSITIVE,
            lowering=NEGATIVE,
            data=data,
            script=Markup(_SCRIPT),
        )
    )


def what_if_page(outcome: Outcome, what_if: WhatIf, is_dark: bool, type_size: int) -> str:
    """Return "What if?" alone, as a page for the dashboard to embed."""
    scheme, ink, paper = ("dark", "#fafafa", "#11131a") if is_dark else ("light", "#14171f", "white")
    colours = f"color-scheme: {scheme}; color: {ink}; background: {paper}"
    style = f"{colours}; margin: 0; font: {type_size}px/1.45 sans-serif; overflow-wrap: anywhere"
    body = explorer(outcome, None, what_if, with_title=False)
    return f'<!doctype html><html lang="en" style="{style}"><body style="margin: 0">{body}</body></html>'
