"""The command that starts from a saved model."""

from collections.abc import Iterable
from typing import Any

from encoders.cli.output import check_outputs, tell, write_table
from encoders.lab.language import download_for
from encoders.messages import InputError, quote, unknown
from encoders.model.fitted import ChangedData, FittedModel
from encoders.table.column import MISSING
from encoders.table.new_file.corrections import Corrections
from encoders.table.options import ReadOptions
from encoders.table.reading import file_bytes
from encoders.table.schema import Schema


def predict(options: dict[str, Any]) -> None:
    model_path, data, output = options.pop("model"), options.pop("data"), options.pop("output", None)
    check_outputs([output] if output else [], [model_path, data])
    model = FittedModel.from_bytes(file_bytes(model_path))
    if options.pop("allow_download", False):
        download_for(model.saved.points)
    levels = _level_mapping(options.pop("map", ()), model.schema)
    names = dict(_new_and_known(text, model.schema.by_name, "NEW=KNOWN") for text in options.pop("rename", ()))
    accepted = options.pop("accept_changes", False)
    rows = model.read(data, Corrections(levels, names, ReadOptions.of(options)))
    if rows.stops and not accepted:
        raise ChangedData(rows.stops)
    write_table([model.predictions(rows)], output)
    tell(rows.notes)


def _level_mapping(texts: Iterable[str], schema: Schema) -> dict[str, dict[str, str]]:
    """Names and levels may hold : and = themselves, as "<=50K" does, so the known ones decide where to cut."""
    mapping: dict[str, dict[str, str]] = {}
    categorical = [column.name for column in schema.columns if column.levels]
    for text in texts:
        name = max((name for name in categorical if text.startswith(f"{name}:")), key=len, default=None)
        if name is None and ":" in text:
            raise unknown("categorical column", text.partition(":")[0], categorical)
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
