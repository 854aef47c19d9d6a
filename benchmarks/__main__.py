"""Run the named benchmarks, or all of them, and print Markdown. With --record, the docs get it too."""

import io
import re
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

BENCHMARKS = {
    "speed": ("thirty_thousand", "million", "other_tasks", "slow_encoders"),
    "models": ("boosters", "lean_peer", "other_models"),
    "predicting": ("predicting", "shifts"),
    "meaning": ("meaning",),
    "roles": ("roles", "giveaways"),
    "tagging": ("ames",),
    "scale": ("reading", "features", "growth"),
    "workbooks": ("workbooks",),
    "dashboard": ("first_page", "clicks", "neighbours", "classroom"),
    "default_run": ("default_run", "default_run_in_the_dashboard", "a_million_rows", "wide_tables", "fewer_folds"),
    "sharpness": ("sharpness",),
    "recommendation": ("recommendation", "recommendation_on_noise"),
    "quality": ("on_noise",),
    "short_mix": ("short_mix",),
    "uploads": ("uploads",),
    "mix": ("best_mix", "mix_untuned", "mix_under_trees", "mix_growth"),
}

MEASUREMENTS = Path(__file__).parents[1] / "docs" / "contributing" / "measurements.md"
WITH_THEIR_OWN_PAGE = ("meaning", "roles", "tagging", "mix", "short_mix", "uploads")


def record(printed: str) -> None:
    """Each section replaces the one with its title."""
    sections = {}
    for text in (MEASUREMENTS.read_text(encoding="utf-8"), printed):
        for section in re.split("^(?=### )", text, flags=re.MULTILINE):
            if section.strip():
                sections[section.splitlines()[0]] = section.strip()
    MEASUREMENTS.write_text("\n\n".join(sections.values()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    homes = {name: module for module, names in BENCHMARKS.items() for name in names}
    chosen = [name for name in sys.argv[1:] if name != "--record"]
    if unknown := set(chosen) - set(homes):
        sys.exit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join(homes)}.")
    for name in chosen or homes:
        with redirect_stdout(io.StringIO()) as printed:
            vars(import_module(f"benchmarks.{homes[name]}"))[name]()
        print(printed.getvalue(), end="", flush=True)
        if "--record" in sys.argv and homes[name] not in WITH_THEIR_OWN_PAGE:
            record(printed.getvalue())
