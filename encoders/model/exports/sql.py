"""A model as one SELECT. sqlglot writes it, so names and levels are quoted as each dialect needs."""

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import pairwise
from typing import Any

import numpy as np
import sqlglot
from sqlglot import exp

from encoders.arrays import Floats
from encoders.experiment.points import PointTable
from encoders.messages import require, unknown
from encoders.methods.axes import Axis
from encoders.model.exports.plan import (
    DIALECT_TITLES,
    Outputs,
    Spellings,
    as_number_refused,
    preface,
    require_printable,
)
from encoders.model.model_file import SavedModel
from encoders.table.column import MISSING
from encoders.table.dates import DAY
from encoders.table.derive import derive
from encoders.table.schema import ColumnSchema

Sql = Any  # a sqlglot expression


@dataclass(frozen=True)
class Dialect:
    """How a database reads the cell `x`, in its own words. sqlglot translates everything else."""

    needs: str = "It has never been run on this kind of database, so compare its first results with Encoder Lab's."
    text: str = "CAST(x AS TEXT)"
    number: str = "CAST(x AS DOUBLE PRECISION)"
    seconds: str = "EXTRACT(EPOCH FROM CAST(x AS TIMESTAMP))"
    month: str = "EXTRACT(MONTH FROM CAST(x AS TIMESTAMP))"
    day_of_year: str = "EXTRACT(DOY FROM CAST(x AS TIMESTAMP))"
    materialized: bool = False  # otherwise it would copy each step's formulas into every place that uses them


DIALECTS = {
    "duckdb": Dialect("", seconds="EPOCH(CAST(x AS TIMESTAMP))"),
    "postgres": Dialect("It needs version 12 or later.", materialized=True),
    "sqlite": Dialect(
        "It needs version 3.35 or later, with the math functions. A cell that is no number or date counts as empty.",
        number="CASE WHEN CAST(x AS REAL) = x THEN CAST(x AS REAL) END",  # a bare cast would read any word as 0
        seconds="STRFTIME('%s', x) + (STRFTIME('%f', x) - STRFTIME('%S', x))",
        month="CAST(STRFTIME('%m', x) AS INTEGER)",
        day_of_year="STRFTIME('%j', x)",
        materialized=True,
    ),
    "bigquery": Dialect(
        text="CAST(x AS STRING)",
        seconds="UNIX_MICROS(CAST(x AS TIMESTAMP)) / 1e6",
        day_of_year="EXTRACT(DAYOFYEAR FROM CAST(x AS TIMESTAMP))",
    ),
    "snowflake": Dialect(
        seconds="DATE_PART(EPOCH_MICROSECOND, CAST(x AS TIMESTAMP_NTZ)) / 1e6",
        day_of_year="DAYOFYEAR(CAST(x AS TIMESTAMP_NTZ))",
    ),
    "tsql": Dialect(
        f"It needs SQL Server 2022. {Dialect.needs}",
        text="CAST(x AS NVARCHAR(4000)) COLLATE Latin1_General_100_BIN2",  # by default it ignores letter case
        seconds="DATEDIFF_BIG(MILLISECOND, '1970-01-01', CAST(x AS DATETIME2)) / 1e3",
        month="MONTH(CAST(x AS DATETIME2))",
        day_of_year="DATEPART(DAYOFYEAR, CAST(x AS DATETIME2))",
    ),
}
OTHER_NAMES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}
# As a number's text. Any other word makes the query fail, except in SQLite.
_EMPTY = ("", "?", "na", "n/a", "null", "nan", "inf", "-inf", "infinity", "-infinity")
_LARGEST_EXPONENT = 300  # PostgreSQL raises an error where an exponential overflows or underflows


def model_sql(saved: SavedModel, dialect: str = "duckdb", table: str = "new_rows") -> str:
    """Return a query that gives the columns of `predict` for each row of `table`, which may be `schema.table`."""
    dialect = OTHER_NAMES.get(dialect.lower(), dialect.lower())
    if dialect not in DIALECTS:
        raise unknown("dialect", dialect, DIALECTS)
    require(all(parts := table.split(".")) and len(parts) <= 3, "Name the table as TABLE or SCHEMA.TABLE.")
    require_printable(saved, "SQL")
    query = _Query(saved, dialect)
    name, schema, catalog, *_ = [*reversed(parts), None, None]
    select = query.select(exp.table_(str(name), schema, catalog, quoted=True, alias="t"))
    about = f"Written for {DIALECT_TITLES[dialect]}. {DIALECTS[dialect].needs}"
    # Splitting at every kind of line break keeps a name from ending its comment.
    paragraphs = [" ".join(each.split()) for each in [*preface(saved, query.inputs), about]]
    comments = "".join(f"-- {line}\n" for each in paragraphs for line in textwrap.wrap(each, 110))
    return f"{comments}{select.sql(dialect, pretty=True, max_text_width=120, copy=False)}\n"


class _Query:
    """Builds the query in steps. Each value is named once, in the first step after those that it depends on."""

    def __init__(self, saved: SavedModel, dialect: str) -> None:
        self.saved, self.dialect = saved, dialect
        self.inputs: list[ColumnSchema] = []
        self.steps: list[list[Sql]] = []
        self.step_of: dict[str, int] = {}
        self.level, self.number, self.as_written = cache(self._level), cache(self._number), cache(self._as_written)

    def select(self, table: Sql) -> Sql:
        points, outputs = self.saved.points, Outputs.of(self.saved)
        columns = {name: self._named(_cell(column), "id") for name, column in outputs.ids.items()}
        scores = [
            self._named(_sum([_number(base), *(self._points(each, output) for each in points.tables)]), "score")
            for output, base in enumerate(points.base)
        ]
        scores = [self._named(exp.cast(score, "DOUBLE"), "score") for score in scores]
        columns |= zip(outputs.names, self._predictions(scores, outputs.classes), strict=True)

        select = exp.select(*(value.as_(name, quoted=True) for name, value in columns.items()))
        for number, values in enumerate(self.steps, 1):
            step = exp.Select(expressions=[exp.Star(), *values] if number > 1 else values).from_(table, copy=False)
            table = exp.table_(f"step_{number}")
            select.with_(table.name, step, materialized=DIALECTS[self.dialect].materialized or None, copy=False)
        return select.from_(table, copy=False)

    def _named(self, value: Sql, hint: str) -> Sql:
        name = f"{re.sub('[^a-z0-9]+', '_', hint.lower())[:40].strip('_')}_{len(self.step_of) + 1}"
        own_columns = [column for column in value.find_all(exp.Column) if not column.table]
        used = [self.step_of.get(column.name, -1) for column in own_columns]
        self.step_of[name] = step = max(used, default=-1) + 1
        self.steps += [[] for _ in range(step + 1 - len(self.steps))]
        self.steps[step].append(exp.Alias(this=value, alias=exp.to_identifier(name)))
        return exp.column(name)

    def _read(self, how: str, column: ColumnSchema) -> Sql:
        """Return the input column as text, or as a number or part of a date that is NULL for an empty cell."""
        if column not in self.inputs:
            self.inputs.append(column)
        value = sqlglot.parse_one(vars(DIALECTS[self.dialect])[how], self.dialect)
        for cell in [each for each in value.find_all(exp.Column) if each.name == "x"]:
            cell.replace(_cell(column.name))
        if how == "text":
            return exp.Trim(this=value)
        is_empty = exp.Lower(this=self._read("text", column)).isin(*map(self._text, _EMPTY))
        return _first([(is_empty, exp.null())], value if how == "month" else exp.cast(value, "DOUBLE"))

    def _text(self, text: str | None) -> Sql:
        if text is None:
            return exp.null()
        return exp.National(this=text) if self.dialect == "tsql" else exp.Literal.string(text)

    def _number(self, name: str) -> Sql:
        """Return the column's number, or NULL where it is a code for a missing one."""
        number, codes = self.as_written(name), self.saved.schema.by_name[name].missing_codes
        if not codes:
            return number
        return self._named(_first([(number.isin(*map(_number, codes)), exp.null())], number.copy()), f"number {name}")

    def _as_written(self, name: str) -> Sql:
        """Return the column's number. For a date that is its seconds since 1970."""
        column = self.saved.schema.by_name[name]
        if not column.derivation:
            value = self._read("seconds" if column.format.kind == "date" else "number", column)
        elif column.derivation.derivation.kind == "elapsed":
            seconds = self.number(*column.derivation.derivation.sources)
            value = (seconds - _number(column.derivation.edges[0])) / _number(DAY)
        elif column.derivation.derivation.kind == "day_of_year":
            value = self._date_part("day_of_year", *column.derivation.derivation.sources)
        else:
            raise as_number_refused(column)
        return self._named(value, f"number {name}")

    def _date_part(self, part: str, date: str) -> Sql:
        """Return the part, or NULL where the date is missing or a placeholder."""
        value = self._named(self._read(part, self.saved.schema.by_name[date]), f"{part} {date}")
        return _first([(self.number(date).copy().is_(exp.null()), exp.null())], value)

    def _level(self, name: str) -> Sql:
        """Return the known level that the cell stands for, or else the cell's own text; NULL where it is missing."""
        column = self.saved.schema.by_name[name]
        text = self._named(
            self._derived_text(column) if column.derivation else self._read("text", column), f"text {name}"
        )
        spellings, level = Spellings.of(column), text.copy()
        for key, known in ((exp.Lower(this=text.copy()), spellings.lower_case), (text, spellings.exact)):
            level = _match(key, [(self._text(spelling), self._text(each)) for spelling, each in known.items()], level)
        of_null = spellings.exact[""] if column.derivation else spellings.of_null
        return self._named(_first([(text.is_(exp.null()), self._text(of_null))], level), f"level {name}")

    def _label(self, *names: str) -> Sql:
        """Return the columns' joint level, in which a missing cell has a name."""
        labels = [exp.Coalesce(this=self.level(name).copy(), expressions=[self._text(MISSING)]) for name in names]
        return reduce(lambda left, right: _joined(_joined(left, self._text(" × ")), right), labels)

    def _derived_text(self, column: ColumnSchema) -> Sql:
        assert column.derivation
        fitted, derivation = column.derivation, column.derivation.derivation
        kind, source = derivation.kind, derivation.sources[0]
        if kind == "prefix":
            size = exp.convert(derivation.size)
            return exp.Trim(this=exp.Substring(this=self.level(source).copy(), start=exp.convert(1), length=size))
        if kind == "joint":
            return self._label(*derivation.sources)
        if kind == "highest_index":
            ranks = [
                self._named(self._position(self.level(name), ranking, -1), f"rank {name}")
                for name, ranking in zip(derivation.sources, fitted.rankings, strict=True)
            ]
            return _first_highest(ranks, [self._text(name) for name in derivation.sources])

        labels = [self._text(label) for label in derive(fitted, [np.zeros(0)])[0]]
        if kind == "bins":
            return _by_range(self.number(source), fitted.edges, [*labels, exp.null()])
        if kind == "code":
            return _match(
                self.as_written(source), list(zip(map(_number, fitted.codes), labels[1:], strict=True)), labels[0]
            )
        if kind == "month":
            index = self._date_part("month", source) - 1
        else:
            # 1 January 1970 was a Thursday, three days after a Monday.
            length, since = (3_600, 0) if kind == "hour" else (DAY, 3 * DAY)
            seconds = self.number(source) + _number(since) if since else self.number(source)
            passed, cycles = (exp.Floor(this=seconds / _number(length * each)) for each in (1, len(labels)))
            index = passed - cycles * len(labels)
        return _match(index, [(exp.convert(number), label) for number, label in enumerate(labels)], exp.null())

    def _position(self, level: Sql, levels: Sequence[str], otherwise: int) -> Sql:
        pairs = [(self._text(each), exp.convert(index)) for index, each in enumerate(levels)]
        return _match(level, pairs, exp.convert(otherwise))

    def _points(self, table: PointTable, output: int) -> Sql:
        values, hint = table.values[:, output], f"points {' '.join(table.sources)}"
        if table.axes:
            points = self._along(table.axes, values.reshape([axis.size for axis in table.axes]))
        else:
            level = self.level(*table.sources) if len(table.sources) == 1 else self._label(*table.sources)
            lines = [(self._text(name), _number(value)) for name, value in zip(table.levels, values, strict=False)]
            points = _first([(level.is_(exp.null()), _number(values[-2]))], _match(level, lines, _number(values[-1])))
        if table.slope is not None:
            number, knots = self.number(*table.sources), table.axes[0].knots
            reached = _clipped(number, *table.reach) if table.reach else number
            beyond = [(number < _number(knots[0]), reached - _number(knots[0]))]
            beyond += [(number > _number(knots[-1]), reached - _number(knots[-1]))]
            distance = _first(beyond, _number(0))
            if table.squash:  # tanh(z) is 2 / (1 + exp(-2z)) - 1, and not every database has it
                distance = _logistic(distance * _number(2 * table.squash)) * _number(2) - _number(1)
            points = _sum([points, distance * _number(table.slope[output])])
        return self._named(points, hint)

    def _along(self, axes: Sequence[Axis], values: Floats) -> Sql:
        """Return the look-up along the first axis, each of whose branches is a look-up along the others."""
        if not axes or not np.ptp(values):
            return _number(values.flat[0])
        axis = axes[0]

        def at(values: Floats) -> Sql:
            return self._along(axes[1:], values)

        if axis.levels:
            lines = {level: at(each) for level, each in zip(axis.levels, values, strict=False)}
            pairs = [(self._text(level), each) for level, each in lines.items()]
            return _match(self._label(axis.column), pairs, at(values[-1]))
        number = self.number(axis.column)
        if axis.edges:
            # An edge between ranges that score alike, as most of a map's do, need not be tested.
            kept = [index for index in range(len(axis.edges)) if (values[index] != values[index + 1]).any()]
            return _by_range(number, [axis.edges[index] for index in kept], [*map(at, values[[*kept, -2, -1]])])
        between = [
            _sum([at(before), (number - _number(low)) * at((after - before) / (high - low))])
            for (low, high), (before, after) in zip(pairwise(axis.knots), pairwise(values), strict=False)
        ]
        return _by_range(number, axis.knots, [at(values[0]), *between, at(values[-2]), at(values[-1])])

    def _predictions(self, scores: list[Sql], classes: list[Any]) -> list[Sql]:
        points, outcome = self.saved.points, self.saved.outcome
        if outcome.task == "regression":
            amount = scores[0] if points.scale == "amount" else _exponential(scores[0])
            return [_clipped(amount, *points.bounds) if points.bounds else amount]
        if self.dialect == "tsql":  # it has no value for true and false
            classes = [int(each) if isinstance(each, bool) else each for each in classes]
        named = [self._text(each) if isinstance(each, str) else exp.convert(each) for each in classes]
        if outcome.task == "binary":
            chance = self._named(_logistic(scores[0]), "chance")
            return [_first([(chance > _number(outcome.threshold), named[1])], named[0]), chance]
        highest = self._named(_extreme(exp.Greatest, scores), "highest")
        odds = [self._named(_exponential(score - highest), "odds") for score in scores]
        return [_first_highest(scores, named), *(each / exp.paren(_sum(odds)) for each in odds)]


def _cell(name: str) -> Sql:
    # With its table, since SQLite would take the bare name of a column that is absent for a text.
    return exp.Column(this=exp.to_identifier(name, quoted=True), table=exp.to_identifier("t"))


def _number(value: float | np.floating) -> Sql:
    """With an exponent, which most databases read as a float and not as a decimal of few digits."""
    text = repr(abs(float(value)))
    literal = exp.Literal(this=text if "e" in text else f"{text}e0", is_string=False)
    return exp.Neg(this=literal) if value < 0 else literal


def _sum(terms: Iterable[Sql]) -> Sql:
    return reduce(lambda left, right: exp.Add(this=left, expression=right), terms)


def _joined(left: Sql, right: Sql) -> Sql:
    return exp.DPipe(this=left, expression=right)


def _first(branches: Sequence[tuple[Sql, Sql]], otherwise: Sql) -> Sql:
    """Return the value of the first condition that holds."""
    return exp.Case(ifs=[exp.If(this=when, true=then) for when, then in branches], default=otherwise)


def _match(key: Sql, pairs: Sequence[tuple[Sql, Sql]], otherwise: Sql) -> Sql:
    """Return the value that is paired with the key."""
    if not pairs:
        return otherwise
    case = _first(pairs, otherwise)
    case.set("this", key.copy())
    return case


def _by_range(number: Sql, edges: Sequence[float], values: Sequence[Sql]) -> Sql:
    """Return one of the values: there is one up to each edge, one beyond the last, and one for NULL."""
    ranges = [(number <= _number(edge), value) for edge, value in zip(edges, values, strict=False)]
    return _first([(number.is_(exp.null()), values[-1]), *ranges], values[-2])


def _first_highest(numbers: Sequence[Sql], values: Sequence[Sql]) -> Sql:
    return _match(
        _extreme(exp.Greatest, numbers), list(zip(map(exp.Expression.copy, numbers), values, strict=True)), exp.null()
    )


def _extreme(kind: Callable[..., Sql], numbers: Sequence[Sql]) -> Sql:
    first, *others = (each.copy() for each in numbers)
    return kind(this=first, expressions=others, ignore_nulls=True)


def _clipped(number: Sql, low: float, high: float) -> Sql:
    return _extreme(exp.Least, [_extreme(exp.Greatest, [number, _number(low)]), _number(high)])


def _exponential(number: Sql) -> Sql:
    return exp.Exp(this=_clipped(number, -_LARGEST_EXPONENT, _LARGEST_EXPONENT))


def _logistic(number: Sql) -> Sql:
    return _number(1) / (_number(1) + _exponential(number * _number(-1)))
