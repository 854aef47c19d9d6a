"""The commands that start from a saved model."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from encoders.cli.output import check_outputs, print_json, print_table, print_text, save, tell, write_table
from encoders.lab.language import download_for
from encoders.messages import InputError, quote, unknown
from encoders.model import evaluation
from encoders.model.fitted import ChangedData, FittedModel
from encoders.notes import About, note
from encoders.options import options_of
from encoders.present.predictions import describe_evaluation, groups_to_read
from encoders.table.column import MISSING
from encoders.table.new_file.corrections import Corrections
from encoders.table.new_file.new_rows import NewRows
from encoders.table.options import ReadOptions
from encoders.table.reading import file_bytes
from encoders.table.schema import Schema


def predict(options: dict[str, Any]) -> None:
    output, saved_as, ids = options.get("output"), options.get("save_model"), options.get("id")
    check_outputs([path for path in (output, saved_as) if path], [options["model"], options["data"]])
    model, rows = _model_and_rows(options)
    if rows.stops and "accept_changes" not in options:
        raise ChangedData(rows.stops)
    write_table([model.predictions(rows, ids, options.get("reasons", 0))], output)
    if saved_as:
        save(saved_as, lambda file: file.write(replace(model, schema=rows.schema).to_bytes()))
    tell([*rows.notes, *([] if ids or rows.ids else [note(About.NO_IDS, option="ids")])])
    if model.outcome.task == "binary":
        tell([f"“probability” is the {model.outcome.quantity()}."])


def evaluate(options: dict[str, Any]) -> None:
    model, rows = _model_and_rows(options)
    found = model.evaluation(rows, options.get("by"))
    if "json" in options:
        outcome = model.outcome
        record: dict[str, Any] = {
            "target": outcome.name,
            "positive": outcome.classes[1] if outcome.task == "binary" else None,
        }
        record |= {"rows": found.rows, "scores": found.scores, "promised": found.promised}
        record["calibration"] = found.calibration.to_dict("records")
        print_json(record | {"by": None if found.by is None else found.by.to_dict("records")})
    else:
        print_text(f"{describe_evaluation(found)}\n")
        print_table(found.table)
        print_text("\nFrom the lowest predictions to the highest:")
        print_table(found.calibration.rename(columns=str.capitalize))
        if found.by is not None:
            print_text("")
            print_table(groups_to_read(found, options["by"]))
    tell(found.notes)


def _model_and_rows(options: dict[str, Any]) -> tuple[FittedModel, NewRows]:
    model = FittedModel.from_bytes(file_bytes(options["model"]))
    if "allow_download" in options:
        download_for(model.saved.points)
    levels = _level_mapping(options.get("map", ()), evaluation.with_known_classes(model.schema, model.outcome))
    names = dict(_new_and_known(text, model.schema.by_name, "NEW=KNOWN") for text in options.get("rename", ()))
    reading = ReadOptions.of({name: options[name] for name in options_of(ReadOptions) if name in options})
    return model, model.read(options["data"], Corrections(levels, names, reading))


def _level_mapping(texts: Iterable[str], schema: Schema) -> dict[str, dict[str, str]]:
    """Return the pairs by column. Names and levels may hold : and = themselves, so the known ones say where to cut."""
    mapping: dict[str, dict[str, str]] = {}
    columns = [column.name for column in schema.columns if column.levels or column.range]
    for text in texts:
        name = max((name for name in columns if text.startswith(f"{name}:")), key=len, default=None)
        if name is None and ":" in text:
            raise unknown("column in use called", text.partition(":")[0], columns)
        if name is None:
            raise InputError(f"{quote(text)} is not of the form COLUMN:NEW=KNOWN.")
        levels = (*schema.by_name[name].levels, MISSING)
        new, known = _new_and_known(text.removeprefix(f"{name}:"), levels, "COLUMN:NEW=KNOWN")
        mapping.setdefault(name, {})[new] = known
    return mapping


def _new_and_known(text: str, names: Iterable[str], form: str) -> tuple[str, str]:
    if "=" not in text:
        raise InputError(f"{quote(text)} is not of the form {form}.")
    known = max((name for name in names if text.endswith(f"={name}")), key=len, default=text.rpartition("=")[2])
    return text.removesuffix(f"={known}"), known
