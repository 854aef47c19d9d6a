"""The keywords that the functions share, written once for editors, type checkers and `help`.

`compare` documents each. Their defaults are those of the fields that they set.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, TypeVar, get_args

from encoders.experiment.models import Model, ModelKind
from encoders.experiment.settings import Imputation, Scaling, Split
from encoders.lab.recipe import Recipe
from encoders.messages import unknown
from encoders.methods.entry import Value
from encoders.methods.training import LevelOptions
from encoders.table.options import CaseMerging, MissingPlaceholders, ReadOptions
from encoders.table.tags import Derivation, Role, Tags, Task


class Transformer(Protocol):
    @property
    def transform(self) -> Callable[..., Any]: ...


class Estimator(Protocol):
    @property
    def predict(self) -> Callable[..., Any]: ...


Column: TypeAlias = str | int
Columns: TypeAlias = Column | Sequence[Column]
Orders: TypeAlias = Mapping[Any, Sequence[Any] | None] | Columns
Encoders: TypeAlias = str | Transformer | Sequence[str | Transformer] | Mapping[str, str | Transformer]
AnyModel: TypeAlias = ModelKind | Model | Estimator
Function = TypeVar("Function", bound=Callable[..., Any])


class ReadKeywords(TypedDict, total=False):
    encoding: str | None
    separator: str | None
    decimal: Literal[".", ","] | None
    header: bool | None
    header_rows: int | None
    skip_rows: int | None
    sheet: str | None
    day_first: bool | None
    merge_case: CaseMerging
    missing_placeholders: MissingPlaceholders
    drop_summary_rows: bool


class TableKeywords(ReadKeywords, total=False):
    positive: Any
    task: Task | None
    group: Column | None
    time: Column | None
    roles: Mapping[Any, Role]
    orders: Mapping[Any, Sequence[Any]]
    unranked: Mapping[Any, Sequence[Any]]
    merges: Mapping[Any, Mapping[Any, Any]]
    derived: Sequence[Derivation]
    parameters: Mapping[str, Mapping[str, Value]]
    mix: Mapping[Any, str]
    overrules: Mapping[Any, Mapping[str, bool]]
    pool_below: int
    fill_missing: bool
    cross_fit: bool
    imputation: Imputation
    keep_copies_together: bool
    seed: int
    reading: ReadOptions
    tags: Tags
    levels: LevelOptions


class ModelKeywords(TableKeywords, total=False):
    c: float | Literal["auto", "inf"]
    balance_classes: bool
    log_target: bool
    hidden_units: int
    learning_rate: float
    momentum: float
    epochs: int
    trees: int
    leaves: int
    neighbours: int
    scaling: Scaling
    threshold: float
    miss_cost: float | None
    false_alarm_cost: float | None


class ComparisonKeywords(ModelKeywords, total=False):
    folds: int
    repeats: int
    holdout: float | None
    gap: float
    split: Split
    margin: float | None


class JudgingKeywords(TypedDict, total=False):
    metric: str | None
    margin: float | None
    threshold: float
    miss_cost: float | None
    false_alarm_cost: float | None


def require_known(options: Mapping[str, object], keywords: type) -> None:
    for name in options.keys() - keywords.__annotations__.keys():
        raise unknown("option", name, keywords.__annotations__)


def spelled_out(function: Function) -> Function:
    """Editors read `**options: Unpack[...]` as its keywords. This shows a notebook's help the same."""
    signature, defaults = inspect.signature(function), Recipe()
    *named, options = signature.parameters.values()
    (keywords,) = get_args(options.annotation)
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=defaults.option(name), annotation=annotation)
        for name, annotation in keywords.__annotations__.items()
    ]
    vars(function)["__signature__"] = signature.replace(parameters=[*named, *added])
    return function
