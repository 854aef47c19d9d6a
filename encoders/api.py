"""Encoder Lab for notebooks. `compare` documents the options that all these functions share."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import pandas as pd
import pyarrow as pa

from encoders.checking import checked
from encoders.experiment.settings import Settings
from encoders.insight import advice
from encoders.insight.importance import rank_columns
from encoders.lab import comparing
from encoders.lab.comparing import Varied
from encoders.lab.keywords import (
    AnyModel,
    Column,
    Columns,
    ComparisonKeywords,
    Encoders,
    ModelKeywords,
    Orders,
    TableKeywords,
    Transformer,
    spelled_out,
)
from encoders.lab.lab import Lab
from encoders.lab.language import download_for, read_names
from encoders.model.fitted import FittedModel
from encoders.notes import warn
from encoders.present import column_tables
from encoders.present.analysis import Analysis
from encoders.present.explanation import Explanation
from encoders.table.new_file.new_rows import read_new_rows
from encoders.table.reading import Data, file_bytes

_FOR_THE_RECIPE = ("target", "encoders", "model", "metric", "nominal", "ordinal", "numeric", "ignore", "settings")


@spelled_out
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
    **options: Unpack[ComparisonKeywords],
) -> Analysis:
    """Train and score each encoder on the same splits, and say which to use.

    Whatever is not given is suggested. Encoders, imputation and scaling learn from each fold's training rows only.

    Parameters
    ----------
    data : path, or pandas, Polars or Arrow table
    target : str, optional
        The column to predict.
    encoders : str, list or dict, optional
        Ids such as "one_hot", sets such as "all", mixes such as "best_mix", and scikit-learn transformers. A dict
        gives each a name. A transformer gets the categorical columns as a frame of text, with NaN where empty.
        By default, those that suit the table, then the best mix and a boosting baseline unless the table is large.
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

    Other Parameters
    ----------------
    positive, task
        The class that counts as positive; and "binary", "multiclass" or "regression".
    group, time : str
        A column whose rows stay on one side of every split; or one by which models train on the past.
    roles, orders, unranked, merges : dict
        By column: its role; its ranked levels; its levels without a rank; a dict from a level to the one it joins.
    derived : list of Derivation
        Columns to make from others.
    parameters : dict
        By encoder, such as ``{"base_n": {"base": 4}}``.
    mix, overrules : dict
        By column: its encoder in "my_mix", such as ``{"city": "woe", "age": "curve", "age*sex": "grid"}``; and
        answers to the questions of "rule_mix".
    pool_below, fill_missing, cross_fit
        Pool nominal levels with fewer rows; give empty cells the most frequent level; hide each row's own label.
    scaling, imputation
        "as_is", "min_max", "z_score" or "sigmoid"; and "median", "mean" or "most_frequent".
    c, balance_classes
        The inverse of a linear model's penalty, "inf" or "auto"; and whether every class weighs the same.
    log_target
        Learn the logarithm of a positive amount. Predictions and errors stay in the target's units.
    hidden_units, learning_rate, momentum, epochs
        Of the neural network.
    trees, leaves, neighbours
        Of the forest and the boosters; of each boosted tree; and of "knn".
    folds, repeats, holdout, gap, keep_copies_together, seed
        Folds and their repeats, or the share tested in one split; the time left out before each test; whether copies
        of a row stay in one fold.
    margin, threshold
        Gaps smaller than the margin do not matter. Above the threshold, a row is called positive.
    miss_cost, false_alarm_cost
        What the two errors cost. They set the threshold.
    encoding, separator, decimal, header, header_rows, skip_rows, sheet, day_first
        How to read a file. They are worked out from it unless given.
    merge_case, missing_placeholders, drop_summary_rows
        Which levels that differ only in letter case are one; where "?" and "NA" mean empty; whether totals go.
    reading, tags, levels, split : ReadOptions, Tags, LevelOptions, Split
        Several of the above at once.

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
    lab = _open(locals())
    return Analysis(lab, lab.compare(jobs, cluster))


@spelled_out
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
    **options: Unpack[ComparisonKeywords],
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
    lab = _open(locals())

    def compare_with(settings: Settings) -> Analysis:
        varied = lab.with_settings(settings)
        return Analysis(varied, varied.compare(jobs))

    return comparing.across(lab.settings, across, lab.dataset.required_target.task, compare_with)


@spelled_out
def advise(
    data: Data,
    target: Column | None = None,
    *,
    nominal: Columns | None = None,
    ordinal: Orders | None = None,
    numeric: Columns | None = None,
    ignore: Columns | None = None,
    settings: Settings | str | Path | None = None,
    **options: Unpack[TableKeywords],
) -> pd.DataFrame:
    """Rank the columns by what a linear model loses without each, and test which encoder suits each.

    Parameters
    ----------
    data, target
        As for `compare`, which also describes the keywords.

    Returns
    -------
    DataFrame
        A row per column, the most needed first. If any is categorical, the last four fields are the study's method,
        not our advice.

    Examples
    --------
    >>> import encoders
    >>> table = pd.DataFrame({"city": list("ABCD") * 25, "late": [0, 1, 1, 0] * 24 + [1, 0, 0, 1]})
    >>> encoders.advise(table, "late")["Column"].tolist()
    ['city']
    """
    lab = _open(locals())
    studied = advice.advise(lab.dataset, lab.settings)
    ranked = column_tables.importance_table(rank_columns(lab.dataset, lab.settings))
    return ranked.merge(column_tables.study_table(studied), how="left") if studied else ranked


@spelled_out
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
    **options: Unpack[TableKeywords],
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
    lab = _open(locals())
    return column_tables.coefficients_table(lab.coefficients(checked("encoder", encoder, str)))


@spelled_out
def explain(
    data: Data,
    target: Column | None = None,
    encoder: str = "best_mix",
    *,
    nominal: Columns | None = None,
    ordinal: Orders | None = None,
    numeric: Columns | None = None,
    ignore: Columns | None = None,
    settings: Settings | str | Path | None = None,
    **options: Unpack[ComparisonKeywords],
) -> Explanation:
    """Train logistic or ridge regression on every row, and return it in parts that a person can read.

    Parameters
    ----------
    encoder : str, default="best_mix"
        An id from the catalogue, or a mix. For the other parameters, see `compare`.

    Returns
    -------
    Explanation
        With `effects`, `scorecard`, `steps`, `charts()` and `row(position)`.

    Examples
    --------
    >>> import encoders
    >>> table = pd.DataFrame({"city": list("AAAABBBB") * 25, "late": [0, 0, 1, 1, 0, 1, 1, 1] * 25})
    >>> encoders.explain(table, "late", "one_hot", positive=1).scorecard["Points"].round().tolist()
    [516.0, -15.0, 15.0]
    """
    lab = _open(locals())
    model = lab.readable_model(checked("encoder", encoder, str))
    return Explanation(model, lab)


@spelled_out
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
    **options: Unpack[TableKeywords],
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
    lab = _open(locals(), guess_target=False)
    encoded = lab.encoded(lab.settings.encoders[0], checked("keep_ignored", keep_ignored, bool))
    warn(encoded.notes)
    if apply_to is not None:
        encoded = encoded.for_new_rows(read_new_rows(apply_to, encoded.schema))
        warn(encoded.notes)
    frame, source = pa.concat_tables(encoded.batches()).to_pandas(), data if apply_to is None else apply_to
    return frame.set_axis(source.index) if isinstance(source, pd.DataFrame) else frame


@spelled_out
def fit(
    data: Data,
    target: Column | None = None,
    encoder: str | Transformer = "one_hot",
    *,
    model: AnyModel | None = None,
    nominal: Columns | None = None,
    ordinal: Orders | None = None,
    numeric: Columns | None = None,
    ignore: Columns | None = None,
    settings: Settings | str | Path | None = None,
    allow_download: bool = False,
    **options: Unpack[ModelKeywords],
) -> FittedModel:
    """Train one encoder or mix, and a model, on every row.

    Parameters
    ----------
    encoder : str or transformer, default="one_hot"
        An id from the catalogue, "my_mix", "rule_mix", "best_mix", or a scikit-learn transformer.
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
    lab = _open(locals())
    fitted = lab.model(lab.settings.encoders[0])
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


def _open(arguments: dict[str, Any], guess_target: bool = True) -> Lab:
    """The table and recipe that a function's arguments describe."""
    options = {name: arguments[name] for name in _FOR_THE_RECIPE if arguments.get(name) is not None}
    options |= arguments["options"] | ({"encoders": [arguments["encoder"]]} if "encoder" in arguments else {})
    checked("jobs", arguments.get("jobs"), int | None)
    checked("cluster", arguments.get("cluster"), str | None)
    allow_download = checked("allow_download", arguments.get("allow_download", False), bool)

    lab = Lab.open(arguments["data"], guess_target=guess_target, **options)
    warn([*lab.notes, *lab.dataset.notes], stacklevel=4)
    if "allow_download" in arguments:
        own = lab.settings.own_encoders
        ids = [each for name in lab.settings.encoders if isinstance(each := own.get(name, name), str)]
        read_names(lab.dataset, lab.settings, ids, allow_download=allow_download)
    return lab
