"""Results go to standard output or to files; progress and notes go to standard error."""

import json
import re
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from encoders.cli import records
from encoders.cli.arguments import flag_of, with_flag
from encoders.doubts import Doubt
from encoders.experiment.settings import Judging
from encoders.insight.default_set import DEFAULT
from encoders.insight.verdict import Verdict, judge
from encoders.jobs.run import Run
from encoders.messages import InputError, quote
from encoders.notes import Note
from encoders.outputs import write_whole
from encoders.present import downloads
from encoders.present.tables import ladder_to_read
from encoders.present.wording import summarise
from encoders.table.numbers import number_name


def check_outputs(outputs: list[str], inputs: list[str]) -> None:
    """Before the work, so that a slip in a path costs no time and no data."""
    for path in map(Path, outputs):
        if not path.parent.is_dir() or path.is_dir():
            raise InputError(f"Cannot write {quote(path, 200)}. Name a file in a folder that exists.")
        if path.exists() and any(Path(each).exists() and path.samefile(each) for each in inputs):
            raise InputError(f"Writing {quote(path, 200)} would overwrite the input. Choose another name.")
    for path, count in Counter(Path(each).resolve() for each in outputs).items():
        if count > 1:
            raise InputError(f"Two outputs would be written to {quote(path.name, 200)}. Give each its own name.")


def save(path: str, write: Callable[[BinaryIO], object]) -> None:
    write_whole(path, write)
    tell([f"Wrote {path}."])


def write_table(batches: Iterable[pa.Table], path: str | None) -> None:
    """Write a workbook or a Parquet file if the path ends so, and otherwise CSV."""
    if path is None:
        return tell(downloads.write_csv(batches, sys.stdout.buffer))
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind in ("xls", "ods"):
        raise InputError(f"{quote(path, 200)} would not open. Name it .csv, .xlsx or .parquet.")
    return save(path, lambda file: tell(downloads.WRITERS.get(kind, downloads.write_csv)(batches, file) or ()))


def _harmless(text: str) -> str:
    """Control characters from a file must not reach the terminal as commands."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def print_text(text: str) -> None:
    print(_harmless(text))


def tell(messages: Iterable[Note | str]) -> None:
    for message in dict.fromkeys(messages):
        option = message.facts.get("option") if isinstance(message, Note) else None
        text = with_answers(message) if isinstance(message, Doubt) else with_flag(str(message), option)
        print(_harmless(text), file=sys.stderr)


def with_answers(doubt: Doubt) -> str:
    """Return the doubt with the flags that give each of its answers."""
    answers = [(answer.label, _as_flags(answer.options)) for answer in doubt.others]
    if doubt.matters:
        answers.append(("to confirm", _as_flags({"answered": [doubt.key]})))
    return "\n".join([str(doubt), *(f"  {label[0].upper()}{label[1:]}: {flags}" for label, flags in answers if flags)])


def _as_flags(options: Mapping[str, Any]) -> str:
    words: list[str] = []
    for name, value in options.items():
        if name == "day_first":
            words += [flag_of(name), "day-first" if value else "month-first"]
        elif isinstance(value, bool):
            words.append(flag_of(name if value else f"no_{name}"))
        elif name == "missing_codes":
            pairs = (f"{column}={','.join(map(number_name, codes))}" for column, codes in value.items())
            words += [word for pair in pairs for word in (flag_of(name), pair)]
        elif isinstance(value, list):
            words += [flag_of(name), ",".join(f'"{each}"' if "," in each else each for each in value)]
        elif isinstance(value, str):
            words += [flag_of(name), value]
    return shlex.join(words)


class Progress:
    """One line, which is wiped when the run ends; and the encoders' verdict, while later candidates are at work."""

    def __init__(self, judging: Judging) -> None:
        self._judging, self._headline = judging, ""

    def __call__(self, run: Run) -> None:
        if run.state != "running":
            return _show_line("")
        only_late_left = DEFAULT in run.comparison.settings.encoders and run.repeats_done == run.repeats
        if only_late_left and not self._headline and run.comparison.contenders:
            self._headline = summarise(judge(run.comparison, self._judging)).headline
            _show_line(f"{self._headline}\n")
        return _show_line(run.status)


def show_reading(share: float) -> None:
    _show_line(f"The language model is reading the names: {share:.0%} done." if share < 1 else "")


def _show_line(line: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)


def print_json(record: dict[str, Any]) -> None:
    print(json.dumps(records.plain(record), indent=2, allow_nan=False))


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:z.4f}" if 0.001 <= abs(value) < 1e12 or abs(value) < 1e-9 else f"{value:.2e}"
    return str(value)


def print_table(frame: pd.DataFrame, numbers: Collection[str] = ()) -> None:
    """Text to the left and numbers to the right. `numbers` names the columns of numbers that are written out."""
    columns = []
    for name, values in frame.items():
        cells = [
            str(name),
            *map(_cell, values),
        ]
        align = str.rjust if name in numbers or pd.api.types.is_numeric_dtype(values) else str.ljust
        columns.append([align(cell, max(map(len, cells))) for cell in cells])
    print_text("\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True)))


def print_ladder(verdict: Verdict) -> None:
    rungs, metric = ladder_to_read(verdict), verdict.metric.title
    columns = {"Rung": rungs["rung"], metric: rungs["score"], "Change": rungs["change"]}
    marks = rungs["recommended"].map({True: "Yes", False: ""})
    print_table(pd.DataFrame(columns).assign(Recommended=marks), numbers=[metric, "Change"])
