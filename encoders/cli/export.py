"""The command that prints a saved model as SQL or as a workbook."""

import sys
from pathlib import Path
from typing import Any

from encoders.cli.output import check_outputs, save
from encoders.messages import InputError
from encoders.model.fitted import FittedModel
from encoders.table.reading import file_bytes


def export(options: dict[str, Any]) -> None:
    source, is_sql = options["model"], options["to"] == "sql"
    for_sql = {name: options[name] for name in ("dialect", "table") if name in options}
    if for_sql and not is_sql:
        raise InputError("A workbook has no dialect and no table. Leave that option out.", next(iter(for_sql)))
    model = FittedModel.from_bytes(file_bytes(source))
    output = options.get("output", None if is_sql else str(Path(source).with_suffix(".xlsx")))
    if "output" not in options and output and Path(output).exists():
        raise InputError(f"{output} exists already. Name the workbook's file.", "output")
    check_outputs([output] if output else [], [source])
    content = model.to_sql(**for_sql).encode() if is_sql else model.to_workbook()
    if output:
        save(output, lambda file: file.write(content))
    else:
        sys.stdout.buffer.write(content)
