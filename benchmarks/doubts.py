"""How often the target is guessed right, and how many real tables raise a doubt although they are clean."""

from collections.abc import Iterator

import pandas as pd

from benchmarks.output import section
from benchmarks.real_tables import MULTICLASS, TWENTY, UNTUNED
from benchmarks.roles import LABELS, labelled_table
from benchmarks.tables import REAL
from encoders.lab.lab import Lab
from encoders.table.column import Table
from encoders.table.suggesting.target import suggest_target


def _tables() -> Iterator[tuple[str, str, Table, str]]:
    """Yield each table's group and name, the table, and its target."""
    for each in (*TWENTY, *MULTICLASS, *UNTUNED):
        if each.is_at_hand:
            lab = each.open()
            yield "tuned to", each.name, lab.tagged.source, str(lab.recipe.tags.target)
    for group, targets in LABELS["targets"].items():
        for name, target in targets.items():
            if "/" in name or REAL.exists():
                yield group, name, labelled_table(name), target


def guesses() -> None:
    rows = []
    for group, _, table, target in _tables():
        guess = suggest_target(table, ())
        offered = [guess.name, *guess.rivals] if guess else []
        is_right, is_asked = offered[:1] == [target], len(offered) != 1
        outcomes = {"Right": is_right, "Asked": is_asked, "Among those offered": target in offered}
        rows.append({"Group": group, "Tables": 1, **outcomes, "Wrong and not asked": not (is_right or is_asked)})
    section("The target's guess", pd.DataFrame(rows).groupby("Group").sum().reset_index().to_dict("records"))


def alarms() -> None:
    """List every open doubt after a short comparison, with the target given and all else left to the defaults."""
    rows, tables = [], list(_tables())
    for _, name, table, target in tables:
        lab = Lab.open(table, target=target, encoders=["best_mix"], folds=2, repeats=1)
        if doubts := lab.doubts(lab.compare(jobs=1)):
            rows.append({"Table": name, "Doubts": ", ".join(each.key for each in doubts)})
    section(f"Doubts on {len(rows)} of {len(tables)} tables", rows)


if __name__ == "__main__":
    guesses()
    alarms()
