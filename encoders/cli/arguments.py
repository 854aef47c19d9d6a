"""The command line's flags. Those of the recipe are derived from its options."""

import argparse
import csv
import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, get_args

from encoders import __version__
from encoders.messages import InputError, quote

if TYPE_CHECKING:
    from encoders.options import Option
    from encoders.table.tags import Derivation

# An option's flag is its name, except for these.
_FLAGS = {
    "mapping": "--map",
    "ids": "--id",
    "separator": "--sep",
    "day_first": "--dates",
    "drop_summary_rows": "--keep-summary-rows",
    "unranked": "--no-rank",
    "derived": "--derive",
    "merges": "--merge",
    "parameters": "--param",
    "overrules": "--overrule",
    "directions": "--direction",
    "cross_fit": "--no-cross-fit",
    "keep_copies_together": "--split-copies",
    "accept_changes": "--map, --rename or --accept-changes",
}
_DOWNLOAD_HELP = "Fetch the language model from Hugging Face if it is needed and absent (23 MB by default)."


def flag_of(option: str) -> str:
    return _FLAGS.get(option, "--" + option.replace("_", "-"))


def with_flag(message: str, option: str | None) -> str:
    """Return the message with the flag that would mend it, since the library's messages name none."""
    return message if option is None else f"{message.removesuffix('.')} ({flag_of(option)})."


class _Parser(argparse.ArgumentParser):
    """A command's options are added once it is chosen, since their choices come from modules that load pandas."""

    add_options: Callable[[argparse.ArgumentParser], None] | None = None

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options.update(argument_default=argparse.SUPPRESS, allow_abbrev=False)
        super().__init__(*arguments, **options)

    def parse_known_args(self, *arguments: Any, **options: Any) -> Any:
        if self.add_options:
            self.add_options(self)
            self.add_options = None
        return super().parse_known_args(*arguments, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


class _Merge(argparse.Action):
    """Repeated options whose values are dicts, or dicts of dicts, add up."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None) -> None:
        merged = dict(getattr(namespace, self.dest, {}))
        for key, value in values.items():
            merged[key] = merged.get(key, {}) | value if isinstance(value, dict) else value
        setattr(namespace, self.dest, merged)


def _names(text: str) -> list[str]:
    """Comma-separated; a name that holds a comma goes in double quotes."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip()]


def _levels(text: str) -> dict[str, tuple[str, ...]]:
    name, _, levels = text.partition("=")
    return {name: tuple(_names(levels))}


def _shared_levels(text: str) -> dict[str, tuple[str, ...]]:
    names, _, levels = text.partition("=")
    return dict.fromkeys(_names(names), tuple(_names(levels)))


def _parts(text: str, separator: str, form: str) -> tuple[str, str]:
    left, _, right = text.rpartition(separator)
    if not left or not right:
        raise argparse.ArgumentTypeError(f"{quote(text)} is not of the form {form}")
    return left, right


def _mix(text: str) -> dict[str, str]:
    return dict([_parts(text, "=", "COLUMN=ENCODER")])


def _parameter(text: str) -> dict[str, dict[str, Any]]:
    key, value = _parts(text, "=", "ENCODER.NAME=VALUE")
    encoder, name = _parts(key, ".", "ENCODER.NAME=VALUE")
    is_literal = value in ("true", "false") or value[0].isdigit()
    return {encoder: {name: json.loads(value) if is_literal else value}}


def _overrule(text: str) -> dict[str, dict[str, bool]]:
    key, answer = _parts(text, "=", "COLUMN:QUESTION=yes|no")
    column, question = _parts(key, ":", "COLUMN:QUESTION=yes|no")
    if answer not in ("yes", "no"):
        raise argparse.ArgumentTypeError("the answer must be yes or no")
    return {column: {question: answer == "yes"}}


def _merge(text: str) -> dict[str, dict[str, str]]:
    column, _, levels = text.partition(":")
    return {column: dict([_parts(levels, "=", "COLUMN:LEVEL=OTHER")])}


def _derivation(text: str) -> "Derivation":
    from encoders.table.tags import Derivation, DerivationKind

    name, _, rest = text.partition("=")
    kind: Any
    kind, _, sources = rest.partition(":")
    if kind not in get_args(DerivationKind):
        raise argparse.ArgumentTypeError(
            f"use NAME=KIND:COLUMNS[:SIZE], with a kind from {', '.join(get_args(DerivationKind))}"
        )
    sized, _, size = sources.rpartition(":")
    if sized and size.isdecimal():
        return Derivation(name, kind, tuple(_names(sized)), int(size))
    return Derivation(name, kind, tuple(_names(sources)), 4 if kind == "bins" else 1)


def _separator(text: str) -> str:
    from encoders.table.options import SEPARATORS

    return {"\\t": "\t", **{name: mark for mark, name in SEPARATORS.items()}}.get(text, text)


def _day_first(text: str) -> bool:
    if text not in ("day-first", "month-first"):
        raise argparse.ArgumentTypeError("choose day-first or month-first")
    return text == "day-first"


def _codes(text: str) -> dict[str, tuple[float, ...]]:
    return {name: tuple(map(float, codes)) for name, codes in _levels(text).items()}


# How the options that are no plain number, word or list are typed.
_SYNTAX: dict[str, tuple[Callable[[str], Any], str]] = {
    "separator": (_separator, "CHARACTER|comma|semicolon|tab|bar|space"),
    "day_first": (_day_first, "day-first|month-first"),
    "ordinal": (_levels, "COLUMN=A,B,C"),
    "unranked": (_levels, "COLUMN=A,B"),
    "missing_codes": (_codes, "COLUMN=-999,-998"),
    "derived": (_derivation, "NAME=KIND:COLUMNS[:SIZE]"),
    "merges": (_merge, "COLUMN:LEVEL=OTHER"),
    "parameters": (_parameter, "ENCODER.NAME=VALUE"),
    "mix": (_mix, "COLUMN=ENCODER"),
    "directions": (lambda text: dict([_parts(text, "=", "COLUMN=up|down")]), "COLUMN=up|down"),
    "overrules": (_overrule, "COLUMN:QUESTION=yes|no"),
}
_WITHOUT_A_FLAG = ("roles", "orders")  # --nominal, --ordinal and the like say the same


def _how_it_is_typed(option: "Option") -> dict[str, Any]:
    """Return the arguments with which argparse reads this option."""
    kinds = option.kinds
    if option.name in _SYNTAX:
        read, form = _SYNTAX[option.name]
        action = _Merge if dict in kinds else "append" if tuple in kinds else "store"
        return {"type": read, "metavar": form, "action": action}
    if tuple in kinds:
        return {"type": _names, "action": "extend", "metavar": "A,B"}
    if kinds == [bool]:
        if option.default is False or option.name in _FLAGS:
            return {"action": "store_const", "const": not option.default}
        return {"action": argparse.BooleanOptionalAction}
    if not kinds:
        return {"choices": option.choices}

    def value(text: str) -> Any:
        return text if text in option.choices else kinds[0](text)

    return {"type": value, "metavar": "|".join(["NAME" if kinds == [str] else "N", *option.choices])}


def _add_options(parser: argparse.ArgumentParser, options: Mapping[str, "Option"]) -> None:
    from encoders.lab.recipe import TOPICS

    for topic, members in TOPICS.items():
        add = parser.add_argument_group(topic).add_argument
        for name in [name for name in members if name in options and name not in _WITHOUT_A_FLAG]:
            option, typed = options[name], _how_it_is_typed(options[name])
            about = f"Turn this off: {option.help}" if typed.get("const") is False else option.help
            if isinstance(option.default, str | int | float) and not isinstance(option.default, bool):
                about += f" The default is {option.default}."
            add(flag_of(name), dest=name, help=about.replace("%", "%%"), **typed)
            if name == "ordinal":
                shared = "One order for several comma-separated columns."
                add("--same-order", dest=name, type=_shared_levels, action=_Merge, metavar="COLUMNS=A,B,C", help=shared)


def _add_comparison_outputs(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--across", choices=("models", "scalings"), help="Also compare under each model, or each scaling.")
    add("--details", action="store_true", help="With --json: curves, confusion, unseen shares, effects and choices.")
    add("--report", metavar="OUT.html", help="One offline page, with none of your rows.")
    add("--workbook", metavar="OUT.xlsx", help="The results, the scorecard and the codebooks.")
    add("--script", metavar="OUT.py", help="A script that rebuilds the pipeline.")
    add("--save-model", metavar="OUT.json", help="The model trained on every row, with the scores that it got here.")
    add("--encoder", metavar="ID", help="For the workbook, the script and the model, in place of the recommended one.")
    add("--chart", action="append", metavar="[NAME=]OUT.png|svg", help="Draw gaps, ladder, ranking or all_metrics.")
    add("--save-settings", metavar="OUT.json", help="Every choice of this run, for --settings.")


def _add_new_row_options(name: str, parser: argparse.ArgumentParser) -> None:
    from encoders.lab.recipe import TOPICS

    add = parser.add_argument
    add("model", metavar="MODEL", help="A file saved by fit or compare, or from Export.")
    add("data", metavar="FILE", help="The new rows. Their columns may come in any order.")
    if name == "predict":
        add("--output", metavar="OUT.csv|xlsx|parquet", help="The default is CSV on standard output.")
        add("--id", action="append", metavar="COLUMN", help="Carry this column along, in place of the ids. Repeatable.")
        add("--reasons", type=int, metavar="N", help="Add the N columns that moved each row most, in words.")
        add("--accept-changes", action="store_true", help="Predict even if the rows differ greatly from training.")
        add("--save-model", metavar="OUT.json", help="Save the model again, with --map and --rename built in.")
    else:
        add("--by", metavar="COLUMN", help="Also score each period, range or level of this column.")
        add("--json", action="store_true", help="Print JSON.")
    add("--map", action="append", metavar="COLUMN:NEW=KNOWN", help="Read a new value as a known one. Repeatable.")
    add("--rename", action="append", metavar="NEW=KNOWN", help="Read a renamed column as a known one. Repeatable.")
    add("--allow-download", action="store_true", help=_DOWNLOAD_HELP)
    _add_options(parser, TOPICS["reading"])


def _add_export_options(name: str, parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="A file saved by fit, or from Export.")
    add("--to", required=True, choices=("sql", "xlsx"), help="One SELECT, or a workbook of formulas.")
    add("--dialect", help="For SQL: duckdb (the default), postgres, sqlite, bigquery, snowflake or tsql.")
    add("--table", metavar="NAME", help="For SQL: the table of new rows, or SCHEMA.TABLE. The default is new_rows.")
    add("--output", metavar="OUT", help="By default SQL goes to standard output, and a workbook beside the model.")


def _add_table_options(name: Any, command: argparse.ArgumentParser) -> None:
    from encoders.lab.questions import options_for

    add = command.add_argument
    add("data", metavar="FILE", help="CSV, TSV, .xlsx, .xls, .ods or Parquet.")
    add("--settings", metavar="FILE", help="A saved settings file. Other options override it.")
    if name != "inspect":
        add("--allow-download", action="store_true", help=_DOWNLOAD_HELP)
    if name in ("compare", "advise"):
        add("--jobs", type=int, metavar="N", help="Worker processes. By default the size of the work decides.")
        add("--cluster", metavar="ADDRESS", help="Send the fits to this Dask scheduler.")
    if name == "compare":
        _add_comparison_outputs(command)
    if name == "explain":
        add("--encoder", metavar="ID", help="An id or a mix. The default is best_mix.")
        add("--row", type=int, metavar="N", help="Add up this row's prediction. The first row is 1.")
        add("--page", metavar="OUT.html", help="Write the short mix's scorecard as one page to print.")
        add("--steps", action="store_true", help="Show what each step of the best mix gains.")
    if name == "coefficients":
        add("--encoder", metavar="ID", help="The default is dummy.")
    if name == "encode":
        add("--encoder", required=True, metavar="ID", help="An id or a mix.")
        add("--apply-to", metavar="FILE", help="Encode this file with the first one's codebooks.")
        add("--keep-ignored", action="store_true", help="Pass ignored columns, such as ids, through.")
        add("--output", metavar="OUT.csv|xlsx|parquet", help="The default is CSV on standard output.")
    elif name == "fit":
        add("--encoder", metavar="ID", help="An id or a mix. The default is one_hot.")
        add("--output", required=True, metavar="MODEL", help="A JSON file, for linear models.")
    else:
        add("--json", action="store_true", help="Print JSON.")
    _add_options(command, options_for(name))


_COMMANDS = {
    "inspect": ("Show how the file was read, and the suggested tags.", _add_table_options),
    "encode": ("Write the encoded table, unscaled.", _add_table_options),
    "compare": ("Train and score encoders on the same splits.", _add_table_options),
    "advise": ("Rank the columns, and test which encoder suits each.", _add_table_options),
    "explain": ("Show a linear model as a scorecard, or how one row adds up.", _add_table_options),
    "coefficients": ("Show unpenalised regression coefficients with intervals.", _add_table_options),
    "fit": ("Train on every row, and save the model.", _add_table_options),
    "predict": ("Predict each row of a new file with a saved model.", _add_new_row_options),
    "evaluate": ("Score a saved model on rows whose outcomes are known.", _add_new_row_options),
    "export": ("Write a saved model as SQL, or as a workbook that predicts.", _add_export_options),
}


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="encoder-lab",
        description="Preview and compare categorical encoders. Without a command, start the dashboard.",
    )
    top.add_argument("--version", action="version", version=f"Encoder Lab {__version__}")
    top.add_argument("--port", type=int, metavar="N", help="The dashboard's port. The default is 8501.")
    top.add_argument("--max-upload", type=int, metavar="MB", help="The dashboard's upload limit. The default is 200.")
    top.add_argument("--cluster", metavar="ADDRESS", help="Send the dashboard's fits to this Dask scheduler.")
    top.add_argument(
        "--language-model",
        dest="language_models",
        action="append",
        metavar="NAME|FOLDER",
        help="Offer the dashboard's visitors this language model too.",
    )
    commands = top.add_subparsers(dest="command", metavar="COMMAND")
    for name, (about, add_options) in _COMMANDS.items():
        commands.add_parser(name, help=about, description=about).add_options = partial(add_options, name)
    return top
