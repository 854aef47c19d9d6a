"""Every choice that a result depends on, and the versioned JSON file that carries them."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from typing import Any, cast

from pydantic import TypeAdapter, ValidationError

from encoders.experiment.card_options import PointScale, ShortMixOptions
from encoders.experiment.models import ModelKind
from encoders.experiment.models.own import check_estimator
from encoders.experiment.settings import Judging, Model, Settings, Split
from encoders.insight.candidates import candidate, require_free_names
from encoders.insight.default_set import DEFAULT, SUITED
from encoders.insight.own import named_encoders
from encoders.messages import InputError, quote, quoted, unknown
from encoders.methods.catalogue import expand
from encoders.methods.training import LevelOptions
from encoders.options import Name, Option, check_fields, checked, option, options_of
from encoders.table.arranging import automatic_derivations
from encoders.table.column import Table
from encoders.table.options import ReadOptions
from encoders.table.tags import Role, Tags, Task

FORMAT = 3
_ROLE_LISTS: tuple[Role, ...] = ("nominal", "numeric", "text", "ignore")
_Columns = Name | tuple[Name, ...] | None


@dataclass(frozen=True)
class Recipe:
    reading: ReadOptions = field(default_factory=ReadOptions)
    tags: Tags = field(default_factory=Tags)
    settings: Settings = field(default_factory=Settings)
    judging: Judging = field(default_factory=Judging)
    answered: tuple[str, ...] = option(
        (), "Settled doubts", "The doubts that are settled, by key, such as leak:duration. They change no result."
    )

    __pydantic_config__ = {"extra": "forbid", "allow_inf_nan": False}  # noqa: RUF012

    def __post_init__(self) -> None:
        check_fields(self)

    def updated(self, **options: Any) -> "Recipe":
        """Change any field by its own name, however deep it sits: `updated(folds=10, model="forest")`.

        A whole part, such as `split=Split(...)`, is put in first, and its fields may then be changed too.
        """
        old = _whole(options, "settings", self.settings)
        options |= {"settings": old, "tags": _with_role_options(_whole(options, "tags", self.tags), options)}
        reading = _whole(options, "reading", self.reading)
        options["reading"] = reading.on_sheet(options.pop("sheet", reading.sheet))
        options["judging"] = self.judging.changed(
            **{name: options.pop(name) for name in options_of(Judging) if name in options}
        )
        if "model" in options:
            options["model"] = _chosen_model(options["model"], old.model)
        if isinstance(options.get("c"), float) and options["c"] == math.inf:
            options["c"] = "inf"
        if "encoders" in options:
            options["encoders"], options["own_encoders"] = named_encoders(options["encoders"])
            require_free_names(options["own_encoders"])
        recipe = _changed(self, options)
        for name in options:
            raise unknown("option", name, OPTIONS)
        _check_tags(recipe.tags)
        return recipe

    def option(self, name: str) -> Any:
        """Return the value that `updated(name=...)` would change."""
        name = "kind" if name == "model" else name
        return next(getattr(part, name) for part in _records_in(self) if name in options_of(part))

    def to_json(self) -> str:
        self.require_no_own_code("A settings file")
        content = asdict(self)
        del content["settings"]["own_encoders"], content["settings"]["model"]["estimator"]
        return json.dumps({"encoder_lab_settings": FORMAT, **content}, indent=2, ensure_ascii=False) + "\n"

    def require_no_own_code(self, holder: str) -> None:
        if self.settings.own_encoders or self.settings.model.estimator is not None:
            raise InputError(f"{holder} cannot hold your own encoder or model. Pickle the result, or its fit().")

    @classmethod
    def from_json(cls, data: bytes | str) -> "Recipe":
        """Only known fields of the right types are accepted, and nothing in the file is run."""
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
            recipe = TypeAdapter(cls).validate_json(json.dumps(_upgraded(content, version)), strict=True)
        except ValidationError as error:
            first = error.errors()[0]
            where, what = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
            raise InputError(f"The settings file is wrong at {quote(where)}: {what.rstrip('.')}.") from error
        for name in expand(recipe.settings.encoders):
            if name not in (DEFAULT, SUITED):
                candidate(name, recipe.settings)
        return recipe

    def check_fits(self, table: Table) -> None:
        """A saved file tags every column, so any difference means another table."""
        made = {each.name for each in (*self.tags.derived, *automatic_derivations(table, Tags(roles=self.tags.roles)))}
        tagged = [name for name in self.tags.roles if name not in made]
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


# The records that can be passed whole, by their keyword.
PARTS: dict[str, type] = {"reading": ReadOptions, "tags": Tags, "levels": LevelOptions, "split": Split}
_SHORTHANDS = [
    *(
        Option(role, role.title(), None, help=f"The columns that get the role {role}.", annotation=_Columns)
        for role in _ROLE_LISTS
    ),
    Option(
        "ordinal",
        "Ordinal",
        None,
        help="By column, its levels from lowest to highest. A column without levels has its order suggested.",
        annotation=dict[str, tuple[Name, ...] | None] | _Columns,
    ),
]


def _topics() -> dict[str, dict[str, Option]]:
    """Return every option by its keyword, under the heading that the command line's help gives it."""
    settings, model, split = (dict(options_of(part)) for part in (Settings, Model, Split))
    of_the_model = {"model": replace(model.pop("kind"), name="model"), **model}
    of_the_model |= {name: settings.pop(name) for name in ("scaling", "imputation")}
    encoders = {"encoders": settings.pop("encoders")}
    copies = {"keep_copies_together": split.pop("keep_copies_together")}
    return {
        "reading": options_of(ReadOptions),
        "tags": options_of(Tags) | {each.name: each for each in _SHORTHANDS} | options_of(Recipe),
        "encoding": settings | options_of(LevelOptions) | copies | options_of(ShortMixOptions),
        "points": options_of(PointScale),
        "model": of_the_model,
        "splits": split,
        "verdict": encoders | options_of(Judging),
    }


TOPICS = _topics()
OPTIONS = {name: each for topic in TOPICS.values() for name, each in topic.items()}


def _upgraded(content: dict[str, Any], version: int) -> dict[str, Any]:
    """Return an earlier format's content with the meaning that it had. Whatever else it lacks takes its default."""
    if version < 3:
        content = _with(content, "reading", find_codes=False)
        content = _with(content, "tags", dates_and_text=False)
        if isinstance(content.get("settings", {}), dict):
            content = content | {"settings": _with(content.get("settings", {}), "split", folds=5, repeats=3)}
    return content


def _with(content: dict[str, Any], part: str, **values: Any) -> dict[str, Any]:
    """A part of the wrong kind is left for validation to refuse."""
    given = content.get(part, {})
    return content | {part: values | given} if isinstance(given, dict) else content


def _parts_of(record: Any) -> dict[str, Any]:
    """Return the fields of a record that hold further options."""
    return {name: part for name, part in vars(record).items() if is_dataclass(part) and options_of(part)}


def _records_in(record: Any) -> Iterator[Any]:
    yield record
    for part in _parts_of(record).values():
        yield from _records_in(part)


def _changed(record: Any, options: dict[str, Any]) -> Any:
    """Return the record with its own and its parts' options changed. They are taken out of `options`."""
    parts = {name: _changed(_whole(options, name, part), options) for name, part in _parts_of(record).items()}
    own = {each.name: options.pop(each.name) for each in fields(record) if each.name in options}
    return replace(record, **parts, **own)


def _whole(options: dict[str, Any], name: str, part: Any) -> Any:
    return checked(name, options.pop(name, part), type(part))


def _chosen_model(chosen: Any, earlier: Model) -> Model:
    if isinstance(chosen, str):
        return replace(earlier, kind=cast(ModelKind, chosen), estimator=None)
    if isinstance(chosen, Model):
        return chosen
    check_estimator(chosen)
    return replace(earlier, estimator=chosen)


def _check_tags(tags: Tags) -> None:
    # `Tags` does not check itself, because tagging a wide table remakes it thousands of times.
    check_fields(tags)
    for derivation in tags.derived:
        check_fields(derivation)


def _column_names(role: str, names: Any) -> tuple[str, ...]:
    names = checked(role, names, _Columns)
    return (names,) if isinstance(names, str) else names or ()


def _with_role_options(tags: Tags, options: dict[str, Any]) -> Tags:
    """Takes `nominal`, `numeric`, `ignore` and `ordinal` out of the options."""
    given: dict[str, Role] = {}
    ordinal = options.pop("ordinal", None)
    if isinstance(ordinal, Mapping):
        # "ABC" is short for three levels of one character each.
        spelled = {name: tuple(order) if isinstance(order, str) else order for name, order in ordinal.items()}
        orders = checked("ordinal", spelled, dict[str, tuple[Name, ...] | None])
    else:
        orders = dict.fromkeys(_column_names("ordinal", ordinal))
    for role in (*_ROLE_LISTS, "ordinal"):
        for name in orders if role == "ordinal" else _column_names(role, options.pop(role, None)):
            if given.setdefault(name, role) != role:
                raise InputError(f"{quote(name)} is tagged both {given[name]} and {role}. Give it one role.")
    if options.get("target") is not None:
        options["target"] = checked("target", options["target"], Name)
        if options["target"] != tags.target:
            tags = replace(tags, positive=None, task=None)
    if checked("task", options.get("task"), Task | None) not in (None, "binary"):
        tags = replace(tags, positive=None)
    declared = {name: order for name, order in orders.items() if order}
    unranked = {name: levels for name, levels in tags.unranked.items() if name not in declared}
    return replace(tags.with_roles(given), orders=tags.orders | declared, unranked=unranked)
