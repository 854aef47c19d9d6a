"""Every choice that a result depends on, and the versioned JSON file that carries them."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from encoders.experiment.settings import Judging, Model, Settings, Split
from encoders.insight.candidates import candidate
from encoders.messages import InputError, quote, quoted, unknown
from encoders.methods.catalogue import expand
from encoders.methods.training import LevelOptions
from encoders.table.column import Table
from encoders.table.options import ReadOptions
from encoders.table.tags import Role, Tags

FORMAT = 2  # format 1 lacks some fields, and their defaults are all the migration that it needs
_ROLE_LISTS: tuple[Role, ...] = ("nominal", "numeric", "ignore")


@dataclass(frozen=True)
class Recipe:
    reading: ReadOptions = field(default_factory=ReadOptions)
    tags: Tags = field(default_factory=Tags)
    settings: Settings = field(default_factory=Settings)
    judging: Judging = field(default_factory=Judging)

    __pydantic_config__ = {"extra": "forbid", "allow_inf_nan": False}  # noqa: RUF012

    def updated(self, **options: Any) -> "Recipe":
        """Change any field by its own name, however deep it sits: `updated(folds=10, model="forest")`."""
        tags = _with_role_options(self.tags, options)
        if "model" in options:
            options["kind"] = options.pop("model")
        if options.get("c") == float("inf"):
            options["c"] = "inf"
        if "encoders" in options:
            chosen = options["encoders"]
            options["encoders"] = (chosen,) if isinstance(chosen, str) else tuple(chosen)
        if options.get("positive") is not None:
            options["positive"] = str(options["positive"])

        def changed(part: Any, **more: Any) -> Any:
            return replace(
                part,
                **{each.name: options.pop(each.name) for each in fields(part) if each.name in options},
                **more,
            )

        old = self.settings
        settings = changed(old, model=changed(old.model), split=changed(old.split), levels=changed(old.levels))
        reading = self.reading.on_sheet(options.pop("sheet", self.reading.sheet))
        recipe = Recipe(changed(reading), changed(tags), settings, changed(self.judging))
        for name in options:
            parts = (ReadOptions, Tags, Settings, Model, Split, LevelOptions, Judging)
            raise unknown("option", name, [each.name for part in parts for each in fields(part)])
        return recipe

    def option(self, name: str) -> Any:
        """The value that `updated(name=...)` would change."""
        settings = self.settings
        parts = (
            settings.model,
            settings.split,
            settings.levels,
            settings,
            self.reading,
            self.tags,
            self.judging,
        )
        name = "kind" if name == "model" else name
        return next(getattr(part, name) for part in parts if hasattr(part, name))

    def to_json(self) -> str:
        return json.dumps({"encoder_lab_settings": FORMAT, **asdict(self)}, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def from_json(cls, data: bytes | str) -> "Recipe":
        """Only known fields of the right types are accepted, and nothing in the file is run."""
        from pydantic import TypeAdapter, ValidationError

        try:
            content = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise InputError(f"The settings file is not JSON ({error}). Save it again from Export.") from error
        version = content.pop("encoder_lab_settings", None) if isinstance(content, dict) else None
        if version is None:
            raise InputError("This JSON file holds no Encoder Lab settings. Choose a file saved from Export.")
        if version not in range(1, FORMAT + 1):
            raise InputError(
                f"The settings have format {quote(version)}; this release reads up to {FORMAT}. Upgrade Encoder Lab."
            )
        try:
            recipe = TypeAdapter(cls).validate_python(content)
        except ValidationError as error:
            first = error.errors()[0]
            where, what = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
            raise InputError(f"The settings file is wrong at {quote(where)}: {what.rstrip('.')}.") from error
        for name in expand(recipe.settings.encoders):
            candidate(name, recipe.settings)
        return recipe

    def check_fits(self, table: Table) -> None:
        """A saved file tags every column, so any difference means another table."""
        tagged = [name for name in self.tags.roles if name not in {each.name for each in self.tags.derived}]
        differences = [
            f"{what} {quoted(names)}"
            for what, names in (
                ("the table lacks", [name for name in tagged if name not in table.columns]),
                (
                    "the settings do not know",
                    [name for name in table.columns if tagged and name not in self.tags.roles],
                ),
            )
            if names
        ]
        if differences:
            raise InputError(f"These settings are for another table: {'; '.join(differences)}. Nothing was changed.")


def _with_role_options(tags: Tags, options: dict[str, Any]) -> Tags:
    """Takes `nominal`, `numeric`, `ignore` and `ordinal` out of the options."""
    given: dict[str, Role] = {}
    ordinal = options.pop("ordinal", None) or {}
    orders = (
        ordinal if isinstance(ordinal, Mapping) else dict.fromkeys([ordinal] if isinstance(ordinal, str) else ordinal)
    )
    for role in (*_ROLE_LISTS, "ordinal"):
        names = orders if role == "ordinal" else options.pop(role, None) or ()
        for name in map(str, [names] if isinstance(names, str) else names):
            if given.setdefault(name, role) != role:
                raise InputError(f"{quote(name)} is tagged both {given[name]} and {role}. Give it one role.")
    if options.get("target") is not None:
        options["target"] = str(options["target"])
        if options["target"] != tags.target:
            tags = replace(tags, positive=None, task=None)
    if options.get("task") not in (None, "binary"):
        tags = replace(tags, positive=None)
    declared = {str(name): tuple(map(str, order)) for name, order in orders.items() if order}
    unranked = {name: levels for name, levels in tags.unranked.items() if name not in declared}
    return replace(tags.with_roles(given), orders=tags.orders | declared, unranked=unranked)
