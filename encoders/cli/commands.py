"""The commands that start from a training table."""

from collections.abc import Callable
from operator import methodcaller
from typing import Any

import pandas as pd

from encoders.api.analysis import CHART_TITLES, Analysis
from encoders.api.explanation import Explanation
from encoders.cli import records
from encoders.cli.arguments import with_flag
from encoders.cli.output import (
    Progress,
    check_outputs,
    print_json,
    print_ladder,
    print_table,
    print_text,
    save,
    show_reading,
    tell,
    with_answers,
    write_table,
)
from encoders.doubts import routine_notes
from encoders.experiment.comparison import Comparison
from encoders.experiment.settings import Settings
from encoders.insight.advice import advise, rule_gap
from encoders.insight.candidates import candidate
from encoders.insight.default_set import BEST_MIX
from encoders.lab import comparing
from encoders.lab.lab import Lab
from encoders.lab.questions import Question, open_lab
from encoders.lab.recipe import OPTIONS
from encoders.messages import InputError, quote, require, unknown
from encoders.model.fitted import ONLY_LINEAR
from encoders.present import column_tables, downloads, tables
from encoders.present.column_tables import SHUFFLED_LOSS
from encoders.present.plain_words import describe_importance, describe_rule_gap, describe_shuffling
from encoders.present.scorecard import describe_points
from encoders.present.wording import describe_across, describe_suited
from encoders.table.new_file.new_rows import read_new_rows

Flags = dict[str, Any]
_OUTPUTS = ("page", "report", "workbook", "script", "save_settings", "save_model", "output")


def run(command: Question, given: dict[str, Any]) -> None:
    options = {name: value for name, value in given.items() if name in OPTIONS}
    flags = {name: value for name, value in given.items() if name not in OPTIONS}
    flags["charts"] = [_chart_file(text) for text in flags.get("chart", ())]
    outputs = [*(flags[name] for name in _OUTPUTS if name in flags), *(path for path, _ in flags["charts"])]
    check_outputs(outputs, [flags[name] for name in ("data", "apply_to", "settings") if name in flags])
    lab, skipped = open_lab(
        command,
        flags["data"],
        encoder=flags.get("encoder"),
        settings=flags.get("settings"),
        allow_download="allow_download" in flags,
        under_every_model=flags.get("across") == "models",
        report_reading=show_reading,
        **options,
    )
    _COMMANDS[command](lab, flags)
    if skipped:
        tell([with_flag(str(skipped), skipped.option)])
    if command != "inspect":  # last, so that a refusal is the only line on standard error
        tell(routine_notes(lab.notes) if command in ("compare", "advise") else lab.notes)  # they show their doubts


def _inspect(lab: Lab, flags: Flags) -> None:
    tagged = lab.tagged
    record = records.inspection(lab)
    if "json" in flags:
        return print_json(record)
    print_text(f"{tagged.table.name}: {record['rows']:,} rows. {tagged.table.options.describe()}\n")
    columns = pd.DataFrame(record["columns"])
    columns["order"] = [" < ".join(order or ()) for order in columns["order"]]
    columns.loc[columns.pop("unsure"), "role"] += " (unsure)"
    print_table(columns)
    return tell(lab.notes)


def _encode(lab: Lab, flags: Flags) -> None:
    encoded = lab.encoded(lab.encoder, "keep_ignored" in flags)
    notes = encoded.notes
    if "apply_to" in flags:
        encoded = encoded.for_new_rows(read_new_rows(flags["apply_to"], encoded.schema))
        notes += encoded.notes
    write_table(encoded.batches(), flags.get("output"))
    tell(notes)


def _fit(lab: Lab, flags: Flags) -> None:
    if not lab.settings.model.entry.linear:
        raise InputError(ONLY_LINEAR)
    model = lab.model(lab.encoder)
    content = model.to_bytes()
    save(flags["output"], lambda file: file.write(content))
    tell(each for each in model.notes if each not in lab.notes)


def _advise(lab: Lab, flags: Flags) -> None:
    comparison = _compared(lab.without_boosting, flags)
    importance = lab.importance(comparison)
    tell(lab.doubts(comparison))
    encoders = lab.encoders_by_column(importance)
    if "json" in flags:
        studied, gap = advise(lab.dataset, lab.settings), rule_gap(lab.dataset, lab.linear.settings)
        return print_json(records.advice(importance, encoders, studied, gap))
    print_text(f"{describe_importance(importance)}\n{describe_shuffling(importance)}\n")
    table = column_tables.importance_table(importance, encoders)
    print_table(column_tables.importance_to_read(importance).assign(Encoder=table["Encoder"]), [SHUFFLED_LOSS])
    if lab.settings.overrules:
        gap = rule_gap(lab.dataset, lab.linear.settings)
        print_text(f"\nThe published rule, with your answers. {describe_rule_gap(gap, importance.task)}\n")
        print_table(column_tables.study_table_to_read(advise(lab.dataset, lab.settings)))
    return None


def _compared(lab: Lab, flags: Flags) -> Comparison:
    return lab.compare(flags.get("jobs"), flags.get("cluster"), Progress(lab.recipe.judging))


def _coefficients(lab: Lab, flags: Flags) -> None:
    found = lab.coefficients(lab.encoder)
    if "json" in flags:
        print_json({"terms": found.table.to_dict("records")})
    else:
        print_table(column_tables.coefficients_table(found).drop(columns="Column"))
    tell(["B is a change in the target's logarithm: 0.1 is about 10%."] if found.is_logged else [])


def _explain(lab: Lab, flags: Flags) -> None:
    require("steps" not in flags or lab.encoder == BEST_MIX, "Only the best mix has steps. Leave out --steps.")
    explained = Explanation(lab.readable_model(lab.encoder), lab)
    if "page" in flags:
        page = explained.page().encode()
        save(flags["page"], lambda file: file.write(page))
    shown = {"steps": explained.steps} if "steps" in flags else {}
    if "row" in flags:
        shown["row"] = explained.row(flags["row"] - 1)
    shown = shown or {"effects": explained.effects, "scorecard": explained.scorecard}
    if "json" in flags:
        return print_json({name: table.to_dict("records") for name, table in shown.items()})
    for table in shown.values():
        print_table(table)
        print_text("")
    return print_text(describe_points(explained.model)) if "scorecard" in shown else None


def _compare(lab: Lab, flags: Flags) -> None:
    def compare(settings: Settings) -> Analysis:
        varied = lab.with_settings(settings)
        return Analysis(varied, _compared(varied, flags))

    require("details" not in flags or "json" in flags, "The details are part of the JSON. Add --json.")
    if "encoder" in flags:
        candidate(flags["encoder"], lab.settings)
        is_used = not flags.keys().isdisjoint(["workbook", "script", "save_model"])
        require(is_used, "--encoder is for --workbook, --script or --save-model. To compare, use --encoders.")
    if "save_model" in flags and not lab.settings.model.entry.linear:
        raise InputError(ONLY_LINEAR)
    analysis = Analysis.of(lab, _compared(lab, flags))
    if "script" in flags and "encoder" in flags:
        analysis.require_scored(flags["encoder"])
    across: dict[str, Analysis] = {}
    if "across" in flags:
        across = comparing.across(
            lab.settings,
            flags["across"],
            analysis.comparison.task,
            lambda settings: analysis if settings == lab.settings else compare(settings),
            tell,
        )
    if "json" in flags:
        ranked = {"importance": records.importance(analysis.importance) if analysis.comparison.contenders else []}
        print_json(records.comparison(analysis, "details" in flags) | ranked | records.across(across, analysis))
        tell(analysis.doubts)
    else:
        if across:
            print_text(f"{describe_across(analysis.against(across))}\n")
            print_table(tables.across_table({title: each.verdict for title, each in across.items()}))
            print_text("")
        print_text("\n".join(map(str, [analysis.summary, *analysis.suggestions, analysis.in_plain_words, ""])))
        for each in analysis.doubts:
            print_text(f"Open question: {with_answers(each)}\n")
        print_ladder(analysis.verdict)
        print_text("")
        print_table(analysis.table)
        if analysis.suited:
            print_text(f"\n{' '.join(map(describe_suited, analysis.suited))}")

    contents: dict[str, Callable[[], bytes]] = {
        "report": lambda: analysis.report().encode(),
        "workbook": lambda: analysis.workbook(flags.get("encoder")),
        "script": lambda: analysis.script(flags.get("encoder"), flags["data"]).encode(),
        "save_model": lambda: analysis.fit(flags.get("encoder")).to_bytes(),
        "save_settings": lambda: lab.recipe.to_json().encode(),
    }
    files = {flags[name]: make() for name, make in contents.items() if name in flags}
    files |= {path: downloads.image(analysis.charts[name], path[-3:].lower()) for path, name in flags["charts"]}
    for path, content in files.items():
        save(path, methodcaller("write", content))


_COMMANDS = {
    "inspect": _inspect,
    "encode": _encode,
    "fit": _fit,
    "advise": _advise,
    "compare": _compare,
    "coefficients": _coefficients,
    "explain": _explain,
}


def _chart_file(text: str) -> tuple[str, str]:
    name, _, path = text.rpartition("=")
    if name and name not in CHART_TITLES:
        raise unknown("chart", name, CHART_TITLES)
    if not path.lower().endswith((".png", ".svg")):
        raise InputError(f"The chart's file {quote(path)} must end in .png or .svg.")
    return path, name or "gaps"
