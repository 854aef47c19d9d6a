"""Encoder Lab for notebooks. `compare` documents the options that all these functions share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import pandas as pd
import pyarrow as pa

from encoders.api.analysis import Analysis
from encoders.api.explanation import Explanation
from encoders.doubts import DoubtKind
from encoders.experiment.models import Model, ModelKind
from encoders.experiment.settings import Settings
from encoders.insight import advice
from encoders.lab import comparing
from encoders.lab.comparing import Varied
from encoders.lab.lab import Lab
from encoders.lab.language import download_for
from encoders.lab.questions import Question, open_lab, options_for
from encoders.model.fitted import FittedModel
from encoders.notes import warn
from encoders.options import checked, taking
from encoders.present import column_tables
from encoders.table.new_file.new_rows import read_new_rows
from encoders.table.reading import Data, file_bytes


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


@taking(options_for("compare"))
def compare(
    data: Data,
    target: Column | None = None,
    *,
    encoders: Encoders | None = None,
    model: AnyModel | None = None,
    metric: str | None = None,
    nominal: Columns | None = None,
    ordinal: Orders | None = None,
    numeric: Columns | None = None,
    ignore: Columns | None = None,
    settings: Settings | str | Path | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    allow_download: bool = False,
    **options: Any,
) -> Analysis:
    """Train and score each encoder on the same splits, and say which to use.

    Whatever is not given is suggested. Encoders, imputation and scaling learn from each fold's training rows only.
    Several options can be given at once, as `reading=ReadOptions(...)`, `tags=Tags(...)`, `levels=LevelOptions(...)`
    or `split=Split(...)`. An option that would not be used is refused.

    Parameters
    ----------
    data : path, or pandas, Polars or Arrow table
    target : str, optional
        The column to predict.
    encoders : str, list or dict, optional
        Ids such as "one_hot", sets such as "all", mixes such as "best_mix", and scikit-learn transformers. A dict
        gives each a name. A transformer gets the categorical columns as a frame of text, with NaN where empty.
        By default, those that suit the table, then the best mix and a boosting baseline.
    model : str, Model or estimator, default="logistic"
        "logistic" (ridge regression for amounts), "mlp", "forest", "boosting", "lightgbm", "knn", or any
        scikit-learn classifier or regressor.
    metric : str, optional
        The deciding metric, by scikit-learn's name without "neg_". By default ROC AUC for classes and R² for amounts.
    nominal, numeric, ignore : str or list, optional
        Columns that get this role.
    ordinal : dict or list, optional
        Each ordinal column's levels, lowest first; or the columns alone, and their order is suggested.
    settings : Settings or path, optional
        A settings file brings its tags and reading options too. Other arguments override it.
    jobs : int, optional
        Worker processes, each with one thread; -1 for every core. By default the size of the work decides.
    cluster : str, optional
        The address of a Dask scheduler that does the fitting.
    allow_download : bool, default=False
        Agree to fetch the language model from Hugging Face, if it is needed and absent.

    Returns
    -------
    Analysis
        With `recommended`, `table`, `fold_scores` and `charts`. Its `fit()` trains the recommended encoder.

    Raises
    ------
    InputError
        For a table or a value that cannot be used. The message names the remedy.

    Warns
    -----
    DataWarning
        When values were changed or left out.

    Examples
    --------
    >>> import encoders
    >>> from sklearn.preprocessing import OrdinalEncoder
    >>> table = pd.DataFrame({"city": list("ABCD") * 25, "late": [0, 1, 1, 0] * 24 + [1, 0, 0, 1]})
    >>> result = encoders.compare(table, "late", encoders={"one_hot": "one_hot", "mine": OrdinalEncoder()})
    >>> result.recommended
    'one_hot'
    >>> scores = result.fold_scores.query("encoder == 'one_hot' and metric == 'accuracy'")["score"]
    >>> len(scores), f"{scores.mean():.0%}"
    (15, '96%')
    """
    lab = _open("compare", locals())
    analysis = Analysis.of(lab, lab.compare(jobs, cluster))
    warn(each for each in analysis.doubts if each.kind is DoubtKind.TOO_GOOD)
    return analysis


@taking(options_for("compare"))
def compare_across(
    data: Data,
    target: Column | None = None,
    across: Varied = "models",
    *,
    encoders: Encoders | None = None,
    model: AnyModel | None = None,
    metric: str | None = None,
    nominal: Columns | None = None,
    ordinal: Orders | None = None,
    numeric: Columns | None = None,
    ignore: Columns | None = None,
    settings: Settings | str | Path | None = None,
    jobs: int | None = None,
    allow_download: bool = False,
    **options: Any,
) -> dict[str, Analysis]:
    """Compare the encoders under each model, or under each scaling.

    Parameters
    ----------
    across : {"models", "scalings"}, default="models"
        A model that cannot run here, or on this many rows, is left out with a `DataWarning`.
        For the other parameters, see `compare`.

    Returns
    -------
    dict of Analysis
        By the title of the model or the scaling.

    Examples
    --------
    >>> import encoders
    >>> table = pd.DataFrame({"city": list("ABCD") * 25, "late": [0, 1, 1, 0] * 24 + [1, 0, 0, 1]})
    >>> list(encoders.compare_across(table, "late", "scalings", encoders="binary", holdout=0.3))
    ['As is', 'Min-max', 'Z-score', 'Sigmoid']
    """
    lab = _open("compare", locals())

    def compare_with(settings: Settings) -> Analysis:
        varied = lab.with_settings(settings)
        return Analysis(varied, varied.compare(jobs))

    return comparing.across(lab.settings, across, lab.dataset.required_target.task, compare_with)


@taking(options_for("advise"))
def advise(
    data: Data,
    target: Column | None = None,
    *,
    nominal: Columns | None = None,
    ordinal: Orders | None = None,
    numeric: Columns | None = None,
    ignore: Columns | None = None,
    settings: Settings | str | Path | None = None,
    jobs: int | None = None,
    allow_download: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Compare the encoders, and rank the columns by how much the recommended model relies on each.

    Parameters
    ----------
    data, target
        As for `compare`, which also describes the keywords.

    Returns
    -------
    DataFrame
        A row per column, the most needed first, with the plain encoder that suits it.
        With `overrules`, the last four fields are the published rule's.

    Examples
    --------
    >>> import encoders
    >>> table = pd.DataFrame({"city": list("ABCD") * 25, "late": [0, 1, 1, 0] * 24 + [1, 0, 0, 1]})
    >>> encoders.advise(table, "late")["Column"].tolist()
    ['city']
    """
    lab = _open("advise", locals())
    importance = lab.importance(lab.without_boosting.compare(jobs))
    ranked = column_tables.importance_table(importance, lab.encoders_by_column(importance))
    if not options.get("overrules"):
        return ranked
    return ranked.merge(column_tables.study_table(advice.advise(lab.dataset, lab.settings)), how="left")


@taking(options_for("coefficients"))
def coefficients(
    data: Data,
    target: Column | None = None,
    encoder: str = "dummy",
    *,
    nominal: Columns | None = None,
    ordinal: Orders | None = None,
    numeric: Columns | None = None,
    ignore: Columns | None = None,
    settings: Settings | str | Path | None = None,
    allow_download: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Fit logistic, multinomial or least-squares regression without a penalty on all rows.

    Parameters
    ----------
    encoder : str, default="dummy"
        An id from the catalogue. For the other parameters, see `compare`.

    Returns
    -------
    DataFrame
        A row per term, with its level and reference, coefficient, 95% interval, p-value and odds ratio.

    Examples
    --------
    >>> import encoders
    >>> table = pd.DataFrame({"city": list("AAAABBBB") * 5, "late": [0, 0, 1, 1, 0, 1, 1, 1] * 5})
    >>> encoders.coefficients(table, "late", positive=1)["Odds ratio"].round(2).tolist()
    [1.0, 3.0]
    """
    lab = _open("coefficients", locals())
    return column_tables.coefficients_table(lab.coefficients(lab.encoder))


@taking(options_for("explain"))
def explain(
    data: Data,
    target: Column | None = None,
    encoder: str | None = None,
    *,
    nominal: Columns | None = None,
    ordinal: Orders | None = None,
    numeric: Columns | None = None,
    ignore: Columns | None = None,
    settings: Settings | str | Path | None = None,
    allow_download: bool = False,
    **options: Any,
) -> Explanation:
    """Train logistic or ridge regression on every row, and return it in parts that a person can read.

    Parameters
    ----------
    encoder : str, optional
        An id from the catalogue, or a mix. It is "best_mix", or "my_mix" if `mix` is given.
        For the other parameters, see `compare`.

    Returns
    -------
    Explanation
        With `effects`, `scorecard`, `steps`, `charts()` and `row(position)`.

    Examples
    --------
    >>> import encoders
    >>> table = pd.DataFrame({"city": list("AAAABBBB") * 25, "late": [0, 0, 1, 1, 0, 1, 1, 1] * 25})
    >>> encoders.explain(table, "late", "one_hot", positive=1).scorecard["Points"].round().tolist()
    [516.0, -15.0, 15.0, 0.0, 0.0]
    """
    lab = _open("explain", locals())
    model = lab.readable_model(lab.encoder)
    return Explanation(model, lab)


@taking(options_for("encode"))
def encode(
    data: Data,
    encoder: str,
    target: Column | None = None,
    *,
    apply_to: Data | None = None,
    keep_ignored: bool = False,
    nominal: Columns | None = None,
    ordinal: Orders | None = None,
    numeric: Columns | None = None,
    ignore: Columns | None = None,
    settings: Settings | str | Path | None = None,
    allow_download: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Replace each categorical column by its codes, unscaled.

    An encoder that uses the target gives the rows of `data` cross-fitted values, so that none sees its own label.
    Encode a test set with `apply_to`, never by a second call.

    Parameters
    ----------
    encoder : str
        An id from the catalogue, "my_mix", "rule_mix" or "best_mix".
    target : str, optional
        It is never guessed here. Without it, every categorical column is encoded.
    apply_to : path or table, optional
        Return this table instead, through the schema and the codebooks of `data`.
    keep_ignored : bool, default=False
        Pass ids and other ignored columns through. For the other parameters, see `compare`.

    Returns
    -------
    DataFrame
        Every row, in order.

    Examples
    --------
    >>> import encoders
    >>> table = pd.DataFrame({"size": ["M", "S", "L", "S"]})
    >>> encoders.encode(table, "ordinal", ordinal={"size": ["S", "M", "L"]})["size"].tolist()
    [1.0, 0.0, 2.0, 0.0]
    """
    lab = _open("encode", locals())
    encoded = lab.encoded(checked("encoder", encoder, str), checked("keep_ignored", keep_ignored, bool))
    warn(encoded.notes)
    if apply_to is not None:
        encoded = encoded.for_new_rows(read_new_rows(apply_to, encoded.schema))
        warn(encoded.notes)
    frame, source = pa.concat_tables(encoded.batches()).to_pandas(), data if apply_to is None else apply_to
    return frame.set_axis(source.index) if isinstance(source, pd.DataFrame) else frame


@taking(options_for("fit"))
def fit(
    data: Data,
    target: Column | None = None,
    encoder: str | Transformer | None = None,
    *,
    model: AnyModel | None = None,
    nominal: Columns | None = None,
    ordinal: Orders | None = None,
    numeric: Columns | None = None,
    ignore: Columns | None = None,
    settings: Settings | str | Path | None = None,
    allow_download: bool = False,
    **options: Any,
) -> FittedModel:
    """Train one encoder or mix, and a model, on every row.

    Parameters
    ----------
    encoder : str or transformer, optional
        An id from the catalogue, a mix, or a scikit-learn transformer. It is "one_hot", or "my_mix" if `mix` is given.
        For the other parameters, see `compare`.

    Returns
    -------
    FittedModel
        It can `predict` and `check` new rows. A linear one can `save`, and any can be pickled.

    Examples
    --------
    >>> import encoders
    >>> table = pd.DataFrame({"city": list("ABCD") * 25, "late": [0, 1, 1, 0] * 24 + [1, 0, 0, 1]})
    >>> model = encoders.fit(table, "late", "one_hot")
    >>> model.predict(pd.DataFrame({"city": ["B", "D"]}))["prediction"].tolist()
    [1, 0]
    """
    lab = _open("fit", locals())
    fitted = lab.model(lab.encoder)
    return replace(fitted, notes=tuple(dict.fromkeys([*lab.notes, *fitted.notes])))


def load(path: str | Path, *, allow_download: bool = False) -> FittedModel:
    """Open a model file. Nothing in it is run.

    Parameters
    ----------
    path : str or Path
        A file from `FittedModel.save`, from ``encoder-lab fit`` or from the Export page.
    allow_download : bool, default=False
        Agree to fetch its language model, if it has one. Only levels that training lacked need that.

    Returns
    -------
    FittedModel

    Examples
    --------
    >>> import encoders, tempfile
    >>> table = pd.DataFrame({"city": list("ABCD") * 25, "late": [0, 1, 1, 0] * 24 + [1, 0, 0, 1]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     encoders.fit(table, "late").save(f"{folder}/model.json")
    ...     encoders.load(f"{folder}/model.json")
    <Logistic regression with One-hot, predicting “late”>
    """
    model = FittedModel.from_bytes(file_bytes(checked("path", path, str | Path)))
    if checked("allow_download", allow_download, bool):
        download_for(model.saved.points)
    return model


def _open(question: Question, arguments: dict[str, Any]) -> Lab:
    """Return the lab that a function's arguments describe, and warn of what reading the table changed."""
    checked("jobs", arguments.get("jobs"), int | None)
    checked("cluster", arguments.get("cluster"), str | None)
    for_the_lab = {"encoder", "settings", "allow_download", *options_for(question)}
    named = {name: value for name, value in arguments.items() if name in for_the_lab and value is not None}
    every_model = arguments.get("across") == "models"
    lab, _ = open_lab(question, arguments["data"], under_every_model=every_model, **named, **arguments["options"])
    warn([*lab.notes, *lab.dataset.notes], stacklevel=4)
    return lab
