"""The commands. Results go to standard output; progress and notes go to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from encoders.api import analyse
from encoders.cli import records
from encoders.insight.advice import advise
from encoders.insight.candidates import candidate, variations
from encoders.insight.coefficients import coefficients
from encoders.messages import InputError, quote, unknown
from encoders.present import downloads, tables
from encoders.present.analysis import CHART_TITLES, Analysis
from encoders.table.reading import read_file
from encoders.table.tagging import TaggedTable
from encoders.work.encoded import encode_table, whole_table_training
from encoders.work.opening import open_table
from encoders.work.recipe import Recipe

Flags = dict[str, Any]
_OUTPUTS = ("report", "workbook", "script", "save_settings", "output")
_FLAGS = (
    *_OUTPUTS,
    "json",
    "details",
    "chart",
    "encoder",
    "apply_to",
    "keep_ignored",
    "across",
    "jobs",
    "cluster",
    "port",
    "max_upload",
)


def run(command: str, options: dict[str, Any]) -> None:
    flags = {name: options.pop(name) for name in _FLAGS if name in options} | {"file": options["data"]}
    flags["charts"] = dict(_chart_file(text) for text in flags.get("chart", ()))
    inputs = [options["data"], *filter(None, [flags.get("apply_to")])]
    _check_outputs([*(flags[name] for name in _OUTPUTS if name in flags), *flags["charts"]], inputs)
    if "derived" in options:
        options["derived"] = tuple(options["derived"])
    if "mix" in options and command == "compare":
        options["encoders"] = [*options.get("encoders", ["quick"]), "my_mix"]
    tagged, recipe = open_table(guess_target=command != "encode", **options)
    _COMMANDS[command](tagged, recipe, flags)
    if command != "inspect":  # last, so that a refusal is the only line on standard error
        _tell([*tagged.table.notes, *tagged.notes])
        if tagged.tags.target and tagged.target_is_suggested:
            _tell([f"The target is {quote(tagged.tags.target)}. {tagged.reasons[tagged.tags.target]}"])


def _inspect(tagged: TaggedTable, recipe: Recipe, flags: Flags) -> None:
    record = records.inspection(tagged)
    if "json" in flags:
        return _print_json(record)
    _print(f"{tagged.table.name}: {record['rows']:,} rows. {tagged.table.options.describe()}\n")
    columns = pd.DataFrame(record["columns"])
    columns["order"] = [" < ".join(order or ()) for order in columns["order"]]
    _print_table(columns)
    return _tell(record["notes"])


def _encode(tagged: TaggedTable, recipe: Recipe, flags: Flags) -> None:
    encoded = encode_table(tagged, recipe.settings, flags["encoder"], "keep_ignored" in flags)
    notes = encoded.notes
    if "apply_to" in flags:
        encoded = encoded.for_table(read_file(flags["apply_to"], recipe.reading.for_second_file()))
        notes += encoded.notes
    _tell(notes)
    if "output" not in flags:
        return downloads.write_csv(encoded.batches(), sys.stdout.buffer)
    write = downloads.write_parquet if flags["output"].lower().endswith(".parquet") else downloads.write_csv
    return _save(flags["output"], lambda file: write(encoded.batches(), file))


def _advise(tagged: TaggedTable, recipe: Recipe, flags: Flags) -> None:
    tagged.dataset.require_categories("advise on")
    advice = advise(tagged.dataset, recipe.settings)
    _print_json(records.advice(advice)) if "json" in flags else _print_table(tables.advice_table(advice))


def _coefficients(tagged: TaggedTable, recipe: Recipe, flags: Flags) -> None:
    found = coefficients(
        whole_table_training(tagged.dataset, recipe.settings), recipe.settings, flags.get("encoder", "dummy")
    )
    _print_json({"terms": found.table.to_dict("records")}) if "json" in flags else _print_table(
        tables.coefficients_table(found)
    )


def _compare(tagged: TaggedTable, recipe: Recipe, flags: Flags) -> None:
    def compare(chosen: Recipe) -> Analysis:
        return analyse(tagged, chosen, flags.get("jobs"), flags.get("cluster"), _show_progress)

    if "encoder" in flags:
        candidate(flags["encoder"], recipe.settings)
    analysis = compare(recipe)
    varied = variations(recipe.settings, flags["across"], analysis.comparison.task) if "across" in flags else {}
    across = {
        title: analysis if settings == recipe.settings else compare(replace(recipe, settings=settings))
        for title, settings in varied.items()
    }
    if "json" in flags:
        record = records.comparison(analysis, "details" in flags)
        _print_json(
            record
            | ({"across": {title: records.comparison(each, False) for title, each in across.items()}} if across else {})
        )
    else:
        _print(f"{analysis.summary}\n")
        _print_table(analysis.table)
        if across:
            scores = {
                title: {place.result.title: place.score for place in each.verdict.places}
                for title, each in across.items()
            }
            _print("")
            _print_table(pd.DataFrame(scores).reset_index(names=analysis.verdict.metric.title))

    contents: dict[str, Callable[[], bytes]] = {
        "report": lambda: analysis.report().encode(),
        "workbook": lambda: analysis.workbook(flags.get("encoder")),
        "script": lambda: analysis.script(flags.get("encoder"), flags["file"]).encode(),
        "save_settings": lambda: recipe.to_json().encode(),
    }
    files = {flags[name]: make() for name, make in contents.items() if name in flags}
    files |= {path: downloads.image(analysis.charts[name], path[-3:].lower()) for path, name in flags["charts"].items()}
    for path, content in files.items():
        _save(path, lambda file, content=content: file.write(content))


_COMMANDS = {
    "inspect": _inspect,
    "encode": _encode,
    "advise": _advise,
    "compare": _compare,
    "coefficients": _coefficients,
}


def _chart_file(text: str) -> tuple[str, str]:
    name, _, path = text.rpartition("=")
    if name and name not in CHART_TITLES:
        raise unknown("chart", name, CHART_TITLES)
    if not path.lower().endswith((".png", ".svg")):
        raise InputError(f"The chart's file {quote(path)} must end in .png or .svg.")
    return path, name or "gaps"


def _check_outputs(outputs: list[str], inputs: list[str]) -> None:
    """Before the work, so that a slip in a path costs no time and no data."""
    for path in map(Path, outputs):
        if not path.parent.is_dir() or path.is_dir():
            raise InputError(f"Cannot write {quote(path, 200)}. Name a file in a folder that exists.")
        if path.exists() and any(Path(each).exists() and path.samefile(each) for each in inputs):
            raise InputError(f"Writing {quote(path, 200)} would overwrite the input. Choose another name.")


def _save(path: str, write: Callable[..., object]) -> None:
    try:
        with open(path, "wb") as file:
            write(file)
    except OSError as error:
        raise InputError(f"Cannot write {quote(path, 200)}: {error.strerror}. Choose another place.") from error
    _tell([f"Wrote {path}."])


def _harmless(text: str) -> str:
    """Control characters from a file must not reach the terminal as commands."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def _print(text: str) -> None:
    print(_harmless(text))


def _tell(notes: Iterable[str]) -> None:
    for note in notes:
        print(_harmless(note), file=sys.stderr)


def _show_progress(share: float) -> None:
    if sys.stderr.isatty():
        print(
            f"\rTraining: {share:4.0%}" if share < 1 else "\r" + " " * 20 + "\r",
            end="",
            file=sys.stderr,
            flush=True,
        )


def _print_json(record: dict[str, Any]) -> None:
    print(json.dumps(records.plain(record), indent=2, allow_nan=False))


def _print_table(frame: pd.DataFrame) -> None:
    """Text to the left and numbers to the right."""
    columns = []
    for name, values in frame.items():
        cells = [
            str(name),
            *("" if pd.isna(cell) else f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in values),
        ]
        align = str.rjust if pd.api.types.is_numeric_dtype(values) else str.ljust
        columns.append([align(cell, max(map(len, cells))) for cell in cells])
    _print("\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True)))
