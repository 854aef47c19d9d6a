"""The command line's options. Most carry the name of the recipe's field that they set."""

import argparse
import csv
import json
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn, get_args

from encoders import __version__
from encoders.messages import InputError, listing, quote
from encoders.table.options import SEPARATORS, CaseMerging, MissingPlaceholders
from encoders.table.tags import Derivation, DerivationKind, Task

# The library's messages name an option, never a flag.
_FLAGS = {"separator": "--sep", "day_first": "--dates", "accept_changes": "--map, --rename or --accept-changes"}
_LOG_TARGET_HELP = "learn the logarithm of a positive amount; errors keep its units"
_DOWNLOAD_HELP = "fetch the language model from Hugging Face if it is needed and absent (23 MB by default)"


def with_flag(message: str, option: str | None) -> str:
    if option is None:
        return message
    return f"{message.removesuffix('.')} ({_FLAGS.get(option, '--' + option.replace('_', '-'))})."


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


def _derivation(text: str) -> Derivation:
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
    return {"\\t": "\t", **{name: mark for mark, name in SEPARATORS.items()}}.get(text, text)


def _penalty(text: str) -> float | str:
    return text if text in ("auto", "inf") else float(text)


def _day_first(text: str) -> bool:
    if text not in ("day-first", "month-first"):
        raise argparse.ArgumentTypeError("choose day-first or month-first")
    return text == "day-first"


def _default(name: str) -> str:
    from encoders.lab.recipe import Recipe

    value = Recipe().option(name)
    return f"({value:g})" if isinstance(value, float) else f"({value})"


def _add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="FILE", help="CSV, TSV, .xlsx, .xls, .ods or Parquet")
    parser.add_argument("--settings", metavar="FILE", help="a saved settings file; other options override it")
    _add_reading_options(parser)
    parser.add_argument(
        "--missing-placeholders",
        choices=get_args(MissingPlaceholders),
        help="the columns in which ?, NA, N/A and NULL among text mean an empty cell "
        + _default("missing_placeholders"),
    )
    _add_tag_options(parser)


def _add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading (worked out from the file unless given)").add_argument
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="without one, columns are column_1, column_2, ...",
    )
    add("--sep", dest="separator", type=_separator, help="a character, or comma, semicolon, tab, bar or space")
    add("--decimal", choices=".,", metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", help="the text encoding, such as utf-8 or cp1252")
    add("--skip-rows", type=int, metavar="N", help="lines above the table")
    add("--header-rows", type=int, metavar="N", help="rows that the header takes up, as in a survey export")
    add("--sheet", help="a workbook's sheet")
    add(
        "--dates",
        dest="day_first",
        type=_day_first,
        metavar="ORDER",
        help="day-first or month-first, where the dates leave it open",
    )
    add(
        "--merge-case",
        choices=get_args(CaseMerging),
        help="which levels that differ only in letter case are one " + _default("merge_case"),
    )
    add(
        "--keep-summary-rows",
        dest="drop_summary_rows",
        action="store_false",
        help="keep units, totals and footnote rows",
    )


def _add_tag_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("tags (suggested unless given)").add_argument
    add("--target", metavar="COLUMN", help="the column to predict")
    add("--positive", metavar="LEVEL", help="the class that counts as positive")
    add("--task", choices=get_args(Task))
    for role in ("nominal", "numeric", "ignore"):
        add(f"--{role}", type=_names, action="extend", metavar="A,B", help="columns that get this role")
    add(
        "--ordinal",
        type=_levels,
        action=_Merge,
        metavar="COLUMN=A,B,C",
        help="levels from lowest to highest; repeatable",
    )
    add(
        "--same-order",
        dest="ordinal",
        type=_shared_levels,
        action=_Merge,
        metavar="COLUMNS=A,B,C",
        help="one order for several comma-separated columns; repeatable",
    )
    add(
        "--no-rank",
        dest="unranked",
        type=_levels,
        action=_Merge,
        metavar="COLUMN=A,B",
        help="an ordinal column's levels without a rank",
    )
    add(
        "--derive",
        dest="derived",
        type=_derivation,
        action="append",
        metavar="NAME=KIND:COLUMNS[:SIZE]",
        help="such as deck=prefix:Cabin:1",
    )
    add(
        "--merge",
        dest="merges",
        type=_merge,
        action=_Merge,
        metavar="COLUMN:LEVEL=OTHER",
        help="count a level as another; repeatable",
    )
    add("--group", metavar="COLUMN", help="rows that share a value stay on one side of every split")
    add("--time", metavar="COLUMN", help="train on the past, test on the future")


def _add_encoding_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("encoding").add_argument
    add(
        "--param",
        dest="parameters",
        type=_parameter,
        action=_Merge,
        metavar="ENCODER.NAME=VALUE",
        help="such as base_n.base=4",
    )
    add(
        "--mix",
        type=_mix,
        action=_Merge,
        metavar="COLUMN=ENCODER",
        help="for my_mix; other columns get one_hot. Also COL=drop, NUMBER=curve and 'A*B=grid'",
    )
    add(
        "--overrule",
        dest="overrules",
        type=_overrule,
        action=_Merge,
        metavar="COLUMN:QUESTION=yes|no",
        help="your own answer to a question of rule_mix",
    )
    add("--pool-below", type=int, metavar="N", help="pool nominal levels with fewer training rows")
    add("--fill-missing", action="store_true", help="missing cells take the most frequent level")
    add("--no-cross-fit", dest="cross_fit", action="store_false", help="let training rows see their own label")
    add("--seed", type=int, help=_default("seed"))
    add("--allow-download", action="store_true", help=_DOWNLOAD_HELP)


def _add_model_options(parser: argparse.ArgumentParser) -> None:
    from encoders.experiment.models import MODELS, Model
    from encoders.experiment.settings import SCALINGS

    add = parser.add_argument_group("model").add_argument
    titles = "; ".join(f"{entry.id}: {entry.title}" for entry in MODELS.values())
    add("--model", choices=list(MODELS), metavar="ID", help=f"{titles} {_default('model')}")
    add("--c", type=_penalty, metavar="NUMBER|inf|auto", help=f"the inverse of the penalty {_default('c')}")
    others = [entry for entry in MODELS.values() if not entry.linear]
    for parameter in dict.fromkeys(parameter for entry in others for parameter in entry.parameters):
        users = listing(entry.id for entry in others if parameter in entry.parameters)
        add(
            f"--{parameter.name.replace('_', '-')}",
            type=type(vars(Model())[parameter.name]),
            metavar="N",
            help=f"for {users} {_default(parameter.name)}",
        )
    add("--balance-classes", action="store_true", help="weigh every class equally")
    add("--log-target", action="store_true", help=_LOG_TARGET_HELP)
    add("--scaling", choices=list(SCALINGS), help=_default("scaling"))
    _add_imputation(add)
    called_positive = "the chance above which a row is called positive"
    add("--threshold", type=float, metavar="N", help=f"{called_positive} {_default('threshold')}")
    add("--miss-cost", type=float, metavar="N", help="set the threshold from what a missed positive costs (1)")
    add("--false-alarm-cost", type=float, metavar="N", help="set the threshold from what a false alarm costs (1)")


def _add_imputation(add: Callable[..., Any]) -> None:
    from encoders.experiment.settings import IMPUTATIONS

    add("--imputation", choices=list(IMPUTATIONS), help=_default("imputation"))


def _add_comparison_options(parser: argparse.ArgumentParser) -> None:
    from encoders.insight.candidates import MIXES
    from encoders.methods.catalogue import SETS

    add = parser.add_argument_group("comparison").add_argument
    add(
        "--encoders",
        type=_names,
        action="extend",
        metavar="A,B",
        help=f"ids, a set (suited, {', '.join(SETS)}), {', '.join(MIXES)} or significant:ID "
        "(default: those suited to the table, then best_mix and boosting; on a large table, "
        "these two need --encoders default,best_mix)",
    )
    add("--folds", type=int, metavar="N", help=_default("folds"))
    add("--repeats", type=int, metavar="N", help=_default("repeats"))
    add("--holdout", type=float, metavar="SHARE", help="one split in place of folds")
    add(
        "--gap",
        type=float,
        metavar="N",
        help="with --time: days, or the column's own unit, left out before each test",
    )
    add(
        "--split-copies",
        dest="keep_copies_together",
        action="store_false",
        help="let copies of a row fall in different folds",
    )
    add("--metric", metavar="NAME", help="the deciding metric (roc_auc, roc_auc_ovr or r2)")
    add("--margin", type=float, metavar="N", help="gaps smaller than this do not matter")
    add("--across", choices=("models", "scalings"), help="also compare under each model, or each scaling")
    add("--jobs", type=int, metavar="N", help="worker processes (chosen by the size of the work)")
    add("--cluster", metavar="ADDRESS", help="send the fits to this Dask scheduler")
    add = parser.add_argument_group("output").add_argument
    add(
        "--details",
        action="store_true",
        help="with --json: curves, confusion, unseen shares, effects and choices",
    )
    add("--report", metavar="OUT.html", help="one offline page, with none of your rows")
    add("--workbook", metavar="OUT.xlsx", help="the results, the scorecard and the codebooks")
    add("--script", metavar="OUT.py", help="a script that rebuilds the pipeline")
    add("--encoder", metavar="ID", help="for the workbook and the script (the recommended one)")
    add(
        "--chart",
        action="append",
        metavar="[NAME=]OUT.png|svg",
        help="gaps (the default), ladder, ranking or all_metrics",
    )
    add("--save-settings", metavar="OUT.json", help="every choice of this run, for --settings")


def _add_prediction_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a file saved by fit, or from Export")
    add("data", metavar="FILE", help="the new rows; columns may come in any order")
    add("--output", metavar="OUT.csv|parquet", help="(CSV on standard output)")
    add("--map", action="append", metavar="COLUMN:NEW=KNOWN", help="read a new spelling as a known level; repeatable")
    add("--rename", action="append", metavar="NEW=KNOWN", help="read a renamed column as a known one; repeatable")
    add("--allow-download", action="store_true", help=_DOWNLOAD_HELP)
    add("--accept-changes", action="store_true", help="predict even if a column is missing or many rows have changed")
    _add_reading_options(parser)


def _add_command_options(name: str, command: argparse.ArgumentParser) -> None:
    _add_table_options(command)
    if name != "inspect":
        _add_encoding_options(command)
    if name in ("compare", "fit"):
        _add_model_options(command)
    if name == "compare":
        _add_comparison_options(command)
    if name == "explain":
        command.add_argument("--encoder", metavar="ID", help="an id or a mix (best_mix)")
        command.add_argument("--row", type=int, metavar="N", help="add up this row's prediction; the first row is 1")
        command.add_argument("--steps", action="store_true", help="show what each step of the best mix gains")
        command.add_argument("--log-target", action="store_true", help=_LOG_TARGET_HELP)
    if name == "coefficients":
        command.add_argument("--encoder", metavar="ID", help="(dummy)")
        _add_imputation(command.add_argument)
    if name == "encode":
        command.add_argument("--encoder", required=True, metavar="ID", help="an id, my_mix, rule_mix or best_mix")
        command.add_argument("--apply-to", metavar="FILE", help="encode this file with the first's codebooks")
        command.add_argument("--keep-ignored", action="store_true", help="pass ignored columns, such as ids, through")
        command.add_argument("--output", metavar="OUT.csv|parquet", help="(CSV on standard output)")
    elif name == "fit":
        command.add_argument("--encoder", metavar="ID", help="an id, my_mix, rule_mix or best_mix (one_hot)")
        command.add_argument("--output", required=True, metavar="MODEL", help="a JSON file, for linear models")
    else:
        command.add_argument("--json", action="store_true", help="print JSON")


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="encoder-lab",
        description="Preview and compare categorical encoders. Without a command, start the dashboard.",
    )
    top.add_argument("--version", action="version", version=f"Encoder Lab {__version__}")
    top.add_argument("--port", type=int, metavar="N", help="the dashboard's port (8501)")
    top.add_argument("--max-upload", type=int, metavar="MB", help="the dashboard's upload limit (200)")
    top.add_argument("--cluster", metavar="ADDRESS", help="send the dashboard's fits to this Dask scheduler")
    top.add_argument(
        "--language-model",
        dest="language_models",
        action="append",
        metavar="NAME|FOLDER",
        help="offer the dashboard's visitors this language model too",
    )
    commands = top.add_subparsers(dest="command", metavar="COMMAND")
    for name, about in {
        "inspect": "show how the file was read, and the suggested tags",
        "encode": "write the encoded table, unscaled",
        "advise": "rank the columns, and test which encoder suits each",
        "compare": "train and score encoders on the same splits",
        "fit": "train on every row, and save the model",
        "explain": "show the best mix's model as a scorecard, or how one row adds up",
        "coefficients": "show unpenalised regression coefficients with intervals",
    }.items():
        command = commands.add_parser(name, help=about, description=about.capitalize() + ".")
        command.add_options = partial(_add_command_options, name)
    about = "predict each row of a new file with a saved model"
    commands.add_parser(
        "predict", help=about, description=about.capitalize() + "."
    ).add_options = _add_prediction_options
    return top
