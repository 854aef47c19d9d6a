"""A verdict as a notebook shows it. The chart is a picture, so it needs no script and survives export."""

from collections.abc import Sequence
from html import escape

from encoders.doubts import Doubt
from encoders.insight.verdict import Verdict
from encoders.present import charts
from encoders.present.downloads import image
from encoders.present.wording import Summary


def notebook_html(verdict: Verdict, summary: Summary, doubts: Sequence[Doubt]) -> str:
    labelled = [*summary.answers.items(), *((f"{standing}:", who) for standing, who in summary.groups.items())]
    parts = [
        f"<h3>{escape(summary.headline)}</h3><p>{escape(summary.reason)}</p>",
        *(f"<p><b>Open question.</b> {escape(str(each))}</p>" for each in doubts),
        image(charts.ladder(verdict), "svg", 400).decode(),
        image(charts.gaps(verdict), "svg", 470).decode(),  # the renderer escapes all text
        *(f"<p><b>{escape(label)}</b> {escape(text)}</p>" for label, text in labelled),
        *(f"<p>{escape(remark)}</p>" for remark in summary.remarks),
        f"<p><small>{escape(' '.join([*summary.caveats, summary.method]))}</small></p>",
    ]
    # The classes keep MathJax from reading a level such as "$5 to $10" as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="max-width: 50em">{"".join(parts)}</div>'
