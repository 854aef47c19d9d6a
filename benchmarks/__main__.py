"""Run the named benchmarks, or all of them, and print Markdown."""

import sys
from importlib import import_module

BENCHMARKS = {
    "speed": ("thirty_thousand", "million", "other_tasks", "slow_encoders"),
    "models": ("boosters", "lean_peer", "other_models"),
    "predicting": ("predicting",),
    "meaning": ("meaning",),
    "roles": ("roles", "giveaways"),
    "tagging": ("ames",),
    "scale": ("reading", "features", "growth"),
    "workbooks": ("workbooks",),
    "dashboard": ("first_page", "clicks", "classroom"),
    "default_run": ("default_run",),
    "sharpness": ("sharpness",),
    "quality": ("on_noise", "published"),
    "mix": ("best_mix", "mix_under_trees", "mix_growth"),
}

if __name__ == "__main__":
    homes = {name: module for module, names in BENCHMARKS.items() for name in names}
    if unknown := set(sys.argv[1:]) - set(homes):
        sys.exit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join(homes)}.")
    for name in sys.argv[1:] or homes:
        getattr(import_module(f"benchmarks.{homes[name]}"), name)()
