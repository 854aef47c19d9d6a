"""The encoder reference, generated from the catalogue. `make docs` writes it to docs/reference/encoders.md."""

from encoders.methods.catalogue import CATALOGUE, SETS
from encoders.methods.entry import FAMILIES, Encoder
from encoders.options import Option

_INTRODUCTION = """# Encoders

Generated from the catalogue by `make docs`. The rules that all encoders share are in [the method](method.md).

k is the number of levels and r a level's rank from 0, in the declared order or else in natural sort order.
n, s and ȳ are a count of training rows, a sum of targets and a mean target: of the level ℓ, or of all rows.
Encoders that use the target make one column per class of a multiclass target, except Group2Vec.
"""


def _parameter(parameter: Option) -> str:
    if parameter.check_text:
        return f"`{parameter.name}` (a name on Hugging Face, or a folder; default `{parameter.default}`)"
    allowed = " to ".join(map(str, parameter.bounds or ())) or ", ".join(map(repr, parameter.choices)) or "true, false"
    return f"`{parameter.name}` ({allowed.replace('|', '&#124;')}; default {str(parameter.default).lower()})"


def _section(entry: Encoder) -> str:
    facts = {
        "Width": entry.width_text,
        "Use it for": entry.use,
        "Avoid it for": entry.avoid,
        "Parameters": ", ".join(map(_parameter, entry.parameters)),
        "Targets": ", ".join(entry.tasks) if entry.uses_target else "",
        "Needs": "at least two categorical columns" if entry.needs_other_columns else entry.needs,
        "Speed": "slow on large tables" if entry.slow else "",
    }
    listed = "\n".join(f"- **{name}:** {fact}" for name, fact in facts.items() if fact)
    return f"### {entry.title} (`{entry.id}`)\n\n{entry.idea}\n\n```math\n{entry.formula}\n```\n\n{listed}\n"


def reference() -> str:
    sets = [f"| `{name}` | {', '.join(members)} |" for name, members in SETS.items() if name != "all"]
    sets.insert(0, "| `default`, `suited` | [chosen for the table](method.md#the-default-run) |")
    parts = [
        _INTRODUCTION,
        "\n".join(["| Set | Encoders |", "|---|---|", *sets, f"| `all` | all {len(CATALOGUE)} |\n"]),
    ]
    for family, title in FAMILIES.items():
        if entries := [entry for entry in CATALOGUE.values() if entry.family == family]:
            parts += [f"## {title}\n", *map(_section, entries)]
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")
