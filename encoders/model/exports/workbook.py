"""A model as a workbook: rows are pasted into one sheet, and formulas look their points up on another.

Users' text is written only as the value of a cell, never into a formula.
"""

import io
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from encoders.experiment.points import PointTable
from encoders.methods.axes import Axis
from encoders.model.exports.plan import Outputs, Spellings, as_number_refused, preface, require_printable
from encoders.model.lines import line_labels
from encoders.model.model_file import SavedModel
from encoders.table.column import MISSING
from encoders.table.dates import DAY, DAY_COUNTS
from encoders.table.derive import derive
from encoders.table.numbers import MISSING_MARKERS
from encoders.table.schema import ColumnSchema

_MOST_ROWS, _FEWEST_ROWS, _MOST_FORMULAS = 1_000, 100, 60_000
_DAYS_TO_1970 = 25_569
_ROW = "§"  # in a formula, its own row's number


def model_workbook(saved: SavedModel) -> bytes:
    """Return an .xlsx file with the sheets Read me, Rows, Predictions, Points and Lists."""
    require_printable(saved, "a workbook")
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as file:
        _Book(saved, file).write()
    return content.getvalue()


class _Book:
    """Builds the formulas of one row of Predictions. Each has a column, and "" is a missing number or level."""

    def __init__(self, saved: SavedModel, file: Any) -> None:
        self.saved, self.file, self.outputs = saved, file, Outputs.of(saved)
        self.about, self.rows, self.predictions, self.points, self.lists = map(
            file.add_worksheet, ("Read me", "Rows", "Predictions", "Points", "Lists")
        )
        self.bold = file.add_format({"bold": True, "bottom": 1})
        self.inputs: list[ColumnSchema] = []
        self.results = len(self.outputs.ids) + len(self.outputs.names)
        self.working: list[tuple[str, str]] = []  # the title and formula of each column after the results
        self.listed = self.lines = 0  # the columns used on Lists, and the lines on Points
        self.area = f"Rows!$A:${xl_col_to_name(min(2 * len(saved.schema.columns) + 50, 16_383))}"
        self.has_row = self._working("Has a row", f"COUNTA(INDEX({self.area},ROW(),0))>0")
        self.markers = self._list("Marks of an empty cell", sorted(MISSING_MARKERS - {""}))
        self.cell, self.level = cache(self._cell), cache(self._level)
        self.number, self.as_written = cache(self._number), cache(self._as_written)

    def write(self) -> None:
        points, classes = self.saved.points, self.saved.outcome.classes
        titles = classes if len(points.base) > 1 else ["Points"]
        _write_row(self.points, 0, ["Column", "Level or range", *titles], self.bold)
        bases = self._lines("(the average row)", [""], points.printed.total(points.base)[None])
        by_table = [self._table_points(table) for table in points.tables]
        totals = []
        for output, title in enumerate(titles):
            cells = [self._working(f"{title}: {name}", formulas[output]) for name, formulas in by_table]
            totals.append(self._working(f"{title}: total", f"SUM({bases[output]},{_span(cells)})"))
        ids = [f'IF({self.cell(name)}="","",{self.cell(name)})' for name in self.outputs.ids.values()]
        results = zip([*self.outputs.ids, *self.outputs.names], [*ids, *self._predicted(totals)], strict=True)
        self._write_about(self._write_predictions([*results, *self.working]))
        _write_row(self.rows, 0, [column.name for column in self.saved.schema.in_file], self.bold)
        for sheet in (self.rows, self.predictions, self.points, self.lists):
            sheet.freeze_panes(1, 0)
            sheet.set_default_row(15)
        self.rows.set_column(0, len(self.saved.schema.in_file), 16)
        self.points.set_column(0, 1, 36)

    def _write_predictions(self, columns: list[tuple[str, str]]) -> int:
        """Return how many rows get formulas."""
        rows = int(np.clip(_MOST_FORMULAS // len(columns) // 100 * 100, _FEWEST_ROWS, _MOST_ROWS))
        _write_row(self.predictions, 0, [title for title, _ in columns], self.bold)
        for column, (_, formula) in enumerate(columns):
            guarded = formula if column == self.results else f'IF({self.has_row},{formula},"")'
            for row in range(1, rows + 1):
                self.predictions.write_formula(row, column, guarded.replace(_ROW, str(row + 1)), None, "")
        self.predictions.set_column(0, self.results - 1, 18)
        self.predictions.set_column(self.results, len(columns) - 1, 18, options={"level": 1, "hidden": True})
        return rows

    def _write_about(self, rows: int) -> None:
        title, *limits = preface(self.saved, self.inputs)
        how = (
            "Paste your rows into Rows, with their column names in its first line. The columns may come in any order. "
            f"Predictions has the results on the same lines. Its formulas cover {rows:,} rows; for more, fill its last "
            "line down. Its folded columns show each row's points, which come from the sheet Points."
        )
        errors = "A column that is absent, or a number that cannot be read, gives an error in place of a prediction."
        self.about.set_column(0, 0, 120, self.file.add_format({"text_wrap": True, "valign": "top"}))
        self.about.write_string(0, 0, title, self.bold)
        for line, text in enumerate([how, errors, *limits], 2):
            self.about.write_string(line, 0, text)
        pasted = f"COUNTA(INDEX({self.area},COUNTA(Predictions!{self.has_row[:-1]}:{self.has_row[:-1]})+1,0))"
        warning = f'IF({pasted}>0,"Some rows have no prediction yet. Fill the last line of Predictions down.","")'
        self.about.write_formula(1, 0, warning, self.file.add_format({"bold": True, "font_color": "red"}), "")

    def _working(self, title: str, formula: str) -> str:
        """Return the cell that holds this formula."""
        self.working.append((title, formula))
        return f"${xl_col_to_name(self.results + len(self.working) - 1)}{_ROW}"

    def _list(self, title: str, values: Sequence[Any]) -> str:
        """Return the range on Lists that holds these values."""
        self.lists.write_string(0, self.listed, title, self.bold)
        for row, value in enumerate(values, 1):
            _write(self.lists, row, self.listed, value)
        letter, self.listed = xl_col_to_name(self.listed), self.listed + 1
        return f"Lists!${letter}$2:${letter}${max(len(values), 1) + 1}"

    def _lines(self, name: str, labels: Sequence[str], points: np.ndarray) -> list[str]:
        """Return, for each output, the range on Points that holds these lines."""
        first = self.lines + 2
        for label, values in zip(labels, points.tolist(), strict=True):
            self.lines += 1
            _write_row(self.points, self.lines, [name, label, *values])
        letters = map(xl_col_to_name, range(2, 2 + points.shape[1]))
        return [f"Points!${letter}${first}:${letter}${self.lines + 1}" for letter in letters]

    def _cell(self, name: str) -> str:
        self.inputs.append(self.saved.schema.by_name[name])
        wanted = self._list("Column", [name])
        names = f"Rows!$A$1:{self.area.partition(':')[2]}$1"
        # On Lists, so that the column is searched for once and not on every row.
        position = self._list("Its place on Rows", [])
        found = f"SUMPRODUCT(MAX((LOWER(TRIM({names}))=LOWER(TRIM(INDEX({wanted},1))))*COLUMN({names})))"
        self.lists.write_formula(1, self.listed - 1, f"IF({found}=0,NA(),{found})", None, "")
        cell = f"INDEX({self.area},ROW(),INDEX({position},1))"
        return self._working(name, f'IF(ISBLANK({cell}),"",{cell})')

    def _number(self, name: str) -> str:
        """Return the cell with the column's number, which is missing where it is a code for that."""
        number, codes = self.as_written(name), self.saved.schema.by_name[name].missing_codes
        if not codes:
            return number
        is_code = f"SUMPRODUCT(--({self._list(f'{name}: codes', codes)}={number}))>0"
        return self._working(f"{name}: without codes", f'IF({is_code},"",{number})')

    def _as_written(self, name: str) -> str:
        """Return the cell with the column's number. For a date that is its seconds since 1970."""
        column = self.saved.schema.by_name[name]
        if column.derivation:
            if column.derivation.derivation.kind not in DAY_COUNTS:
                raise as_number_refused(column)
            source = self.number(*column.derivation.derivation.sources)
            if column.derivation.derivation.kind == "elapsed":
                days = f"({source}-({column.derivation.edges[0]!r}))/{DAY}"
            else:
                days = f"{_day(source)}-DATE(YEAR({_day(source)}),1,1)+1"
            return self._working(f"{name}: number", f'IF({source}="","",{days})')
        cell = self.cell(name)
        value = f'IF(ISNUMBER({cell}),{cell},_xlfn.NUMBERVALUE({cell},"{column.format.decimal}"))'
        if column.format.kind == "date":
            days = f'IF(ISNUMBER({cell}),{cell},IF(MID({cell},5,1)="-",VALUE(SUBSTITUTE({cell},"T"," ")),NA()))'
            value = f"ROUND(({days}-{_DAYS_TO_1970})*{DAY},3)"
        is_empty = f'OR(TRIM({cell})="",{_place(self.markers, f"LOWER(TRIM({cell}))")}>0)'
        return self._working(f"{name}: number", f'IF({is_empty},"",{value})')

    def _level(self, name: str) -> str:
        """Return the cell with the known level that the column's text stands for, or else with that text."""
        column = self.saved.schema.by_name[name]
        text = self._working(
            f"{name}: text", self._derived_text(column) if column.derivation else _trimmed(self.cell(name))
        )
        spellings, level = Spellings.of(column), text
        for key, known in ((f"LOWER({text})", spellings.lower_case), (text, spellings.exact)):
            if known := {spelling: each or "" for spelling, each in known.items() if spelling}:
                place = self._working(f"{name}: spelling", _place(self._list(f"{name}: spellings", [*known]), key))
                level = f'IF({place}>0,INDEX({self._list(f"{name}: read as", [*known.values()])},{place})&"",{level})'
        empty = self._list(f"{name}: an empty cell is", [spellings.exact[""] or ""])
        return self._working(f"{name}: level", f'IF({text}="",INDEX({empty},1)&"",{level})')

    def _label(self, *names: str) -> str:
        return '&" × "&'.join(f'IF({self.level(name)}="","{MISSING}",{self.level(name)})' for name in names)

    def _derived_text(self, column: ColumnSchema) -> str:
        assert column.derivation
        fitted, derivation = column.derivation, column.derivation.derivation
        if derivation.kind == "prefix":
            return _trimmed(f"LEFT({self.level(derivation.sources[0])},{derivation.size})")
        if derivation.kind == "joint":
            return self._label(*derivation.sources)
        if derivation.kind == "highest_index":
            ranks = [
                _place(self._list(f"{name}: order", ranking), self.level(name))
                for name, ranking in zip(derivation.sources, fitted.rankings, strict=True)
            ]
            cells = _span([self._working(f"{column.name}: rank", rank) for rank in ranks])
            return f"INDEX({self._list(column.name, derivation.sources)},MATCH(MAX({cells}),{cells},0))"

        labels = derive(fitted, [np.zeros(0)])[0]
        if derivation.kind == "code":
            codes, number = self._list(f"{column.name}: codes", fitted.codes), self.as_written(*derivation.sources)
            return f"INDEX({self._list(column.name, labels)},1+SUMPRODUCT(({codes}={number})*(ROW({codes})-1)))"
        number = self.number(*derivation.sources)
        if derivation.kind == "bins":
            index = f"SUMPRODUCT(--({self._list(f'{column.name}: edges', fitted.edges)}<{number}))+1"
        else:
            parts = {"hour": f"MOD(INT({number}/3600),24)+1", "weekday": f"WEEKDAY({_day(number)},2)"}
            index = (parts | {"month": f"MONTH({_day(number)})"})[derivation.kind]
        return f'IF({number}="","",INDEX({self._list(column.name, labels)},{index}))'

    def _position(self, axis: Axis) -> str:
        """Return the cell with the row's place along the axis, as `Axis.positions` gives it."""
        title, last = f"{axis.column}: place", axis.size - 1
        if axis.levels:
            place = _place(self._list(f"{axis.column}: levels", axis.levels), self._label(axis.column))
            return self._working(title, f"MOD({place}-1,{axis.size})")
        number, marks = self.number(axis.column), self._list(f"{axis.column}: marks", axis.edges or axis.knots)
        below = self._working(f"{axis.column}: marks below", f'IF({number}="",{last},SUMPRODUCT(--({marks}<{number})))')
        if axis.edges:
            return below
        between = f"{below}-1+({number}-INDEX({marks},{below}))/(INDEX({marks},{below}+1)-INDEX({marks},{below}))"
        return self._working(title, f'IF(OR({number}="",{below}=0),{below},IF({below}={last},{last - 1},{between}))')

    def _table_points(self, table: PointTable) -> tuple[str, list[str]]:
        """Return the table's name, and for each output the formula of a row's points."""
        name, printed = " × ".join(table.sources), self.saved.points.printed
        ranges = self._lines(name, line_labels(table), printed.moves(table.values))
        if table.axes:
            corners = self._corners(table.axes)
        else:
            level = self.level(*table.sources) if len(table.sources) == 1 else self._label(*table.sources)
            place, missing = _place(self._list(f"{name}: levels", table.levels), level), len(table.levels) + 1
            corners = [(self._working(f"{name}: line", f'IF({level}="",{missing},MOD({place}-1,{missing + 1})+1)'), "")]
        formulas = ["+".join(f"INDEX({each},{line}){share}" for line, share in corners) for each in ranges]
        if table.slope is None:
            return name, formulas

        number, knots = self.number(*table.sources), table.axes[0].knots
        reached = f"MEDIAN({number},{table.reach[0]!r},{table.reach[1]!r})" if table.reach else number
        beyond = f'IF({number}="",0,{reached}-MEDIAN({number},{knots[0]!r},{knots[-1]!r}))'
        beyond, label = (f"TANH({table.squash!r}*{beyond})", "S-curve") if table.squash else (beyond, "each 1 beyond")
        slopes = self._lines(name, [label], printed.moves(table.slope)[None])
        return name, [f"{each}+INDEX({slope},1)*{beyond}" for each, slope in zip(formulas, slopes, strict=True)]

    def _corners(self, axes: Sequence[Axis]) -> list[tuple[str, str]]:
        """Return each line that a row lies at or beside, with its share as a factor."""
        sides = []
        for axis in axes:
            at = self._position(axis)
            beside = [(f"INT({at})", f"*(1-MOD({at},1))"), (f"ROUNDUP({at},0)", f"*MOD({at},1)")]
            sides.append(beside if len(axis.knots) > 1 else [(at, "")])
        strides = [*(axis.size for axis in axes[1:]), 1]
        return [
            (
                "+".join(["1", *(f"{point}*{stride}" for (point, _), stride in zip(corner, strides, strict=True))]),
                "".join(share for _, share in corner),
            )
            for corner in product(*sides)
        ]

    def _predicted(self, totals: list[str]) -> list[str]:
        points, outcome = self.saved.points, self.saved.outcome
        printed = points.printed
        scores = [self._working("Score", f"{printed.at_zero!r}+{total}*({printed.per_point!r})") for total in totals]
        if outcome.task == "regression":
            amount = scores[0] if points.scale == "amount" else f"EXP(MIN({scores[0]},300))"
            return [f"MEDIAN({amount},{points.bounds[0]!r},{points.bounds[1]!r})" if points.bounds else amount]
        classes, every = self._list("Classes", self.outputs.classes), _span(scores)
        if outcome.task == "binary":
            chance = f"1/(1+EXP(MIN(-{scores[0]},300)))"
            return [f"INDEX({classes},IF({chance}>{outcome.threshold!r},2,1))", chance]
        odds = [self._working("Odds", f"EXP(MAX({score}-MAX({every}),-300))") for score in scores]
        return [f"INDEX({classes},MATCH(MAX({every}),{every},0))", *(f"{each}/SUM({_span(odds)})" for each in odds)]


def _place(listed: str, text: str) -> str:
    """Return the text's place in the list, or 0. MATCH would ignore letter case, and take * and ? for wildcards."""
    return f"SUMPRODUCT(MAX(EXACT({listed},{text})*(ROW({listed})-1)))"


def _trimmed(text: str) -> str:
    """Return the text without the spaces around it. TRIM alone would also join those inside it."""
    first, last = f"FIND(LEFT(TRIM({text})),{text})", f"RIGHT(TRIM({text}))"
    count = f'LEN({text})-LEN(SUBSTITUTE({text},{last},""))'
    end = f"FIND(CHAR(1),SUBSTITUTE({text},{last},CHAR(1),{count}))"
    return f'IF(TRIM({text})="","",MID({text},{first},{end}-{first}+1))'


def _day(seconds: str) -> str:
    return f"(INT({seconds}/{DAY})+{_DAYS_TO_1970})"


def _span(cells: Sequence[str]) -> str:
    """Return the range of cells that lie side by side."""
    return f"{cells[0]}:{cells[-1]}" if cells else "0"


def _write(sheet: Any, row: int, column: int, value: Any, style: Any = None) -> None:
    # Plain `write` would take "=1+1" for a formula.
    (sheet.write_string if isinstance(value, str) else sheet.write)(row, column, value, style)


def _write_row(sheet: Any, row: int, values: Iterable[Any], style: Any = None) -> None:
    for column, value in enumerate(values):
        _write(sheet, row, column, value, style)
