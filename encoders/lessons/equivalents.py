"""Each lesson as a few lines of scikit-learn, category_encoders or skrub."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from encoders.lessons.toy import Example
from encoders.methods.entry import Value


@dataclass(frozen=True)
class Equivalent:
    code: str
    difference: str = "The values are the same."
    ours: dict[str, Value] = field(default_factory=dict)

    def program(self, example: Example) -> str:
        """Return the lines, after those of the example's rows that they use, so that they run as they stand."""
        code, (first, second) = self.code.format(**example.parameters), example.training.columns()
        words = set(re.findall(r"\w+", code))
        cells = {"level": first, "shop": second} if "shop" in words else {"level": first}
        table = {name: [column.names[rank] for rank in column.ranks] for name, column in cells.items()}
        lines = [f"X = pd.DataFrame({table})"]
        if "y" in words:
            lines.append(f"y = pd.Series([{', '.join(f'{value:.15g}' for value in example.training.target.values)}])")
        if "order" in words:
            lines.append(f"order = {first.names}")
        imports, _, body = code.rpartition("\n\n")
        return "\n".join(["import pandas as pd", *imports.splitlines(), "", *lines, "", body])


_FILE = Path(__file__).with_suffix(".toml")
EQUIVALENTS = {name: Equivalent(**facts) for name, facts in tomllib.loads(_FILE.read_text(encoding="utf-8")).items()}
