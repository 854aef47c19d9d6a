"""New rows go through the training table's schema: each gets what it got inside the whole table."""

import csv
import io
import warnings
from datetime import time

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import encoders
from encoders import DataWarning, Derivation, TableEncoder
from encoders.doubts import DoubtKind
from encoders.notes import About
from encoders.table.reading import File
from tests.helpers import REAL, needs_real_tables, shop


def as_file(rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return File("rows.csv", text.getvalue().encode(encoding))


def column_file(cells):
    return as_file([["c", "n"], *([cell, index + 0.5] for index, cell in enumerate(cells))])


def kinds_warned(work):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        work()
    return [each.message.note.kind for each in caught if each.category is DataWarning]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["1.234,50", "2.000", "17,25"], ["2.000", "3.500"], [2000, 3500]),
        ([f"{60.5 + index} kg" for index in range(12)], ["61.5 kg", "70.5 kg"], [61.5, 70.5]),
        (["1.5", "2.25", "3"], ["2,25", "3"], [2.25, 3]),
    ],
)
def test_numbers_are_read_as_in_the_first_file(first, second, expected):
    train, new = (
        as_file([["c", "x"], *(["ab"[row % 2], cell] for row, cell in enumerate(cells))]) for cells in (first, second)
    )
    assert encoders.encode(train, "count", apply_to=new)["x"].tolist() == expected


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["250.00", "250", "V10", "E11", "V10", "401.10"], ["250.00", "401.10"]),
        (["1", "2", "None", "many", "None", "many"], ["1", "None", "2"]),
        (["1.1", "1.10", "1.2", "1.1"], ["1.10"]),
    ],
)
def test_levels_keep_their_codes(first, second):
    whole = encoders.encode(column_file(first), "label", nominal=["c"])["c"]
    part = encoders.encode(column_file(first), "label", nominal=["c"], apply_to=column_file(second))["c"]
    assert whole.nunique() == len(set(first))
    assert part.tolist() == [whole[first.index(cell)] for cell in second]


def test_days_and_months_keep_their_order():
    train = as_file([["c", "d"], ["a", "25/01/2024"], ["b", "03/02/2024"], ["a", "04/03/2024"]])
    new = as_file([["c", "d"], ["a", "03/02/2024"], ["b", "04/03/2024"]])
    assert encoders.encode(train, "count", apply_to=new)["d"].dt.month.tolist() == [2, 3]


AWKWARD = {
    "code": ["020", "030", "160", "7"],
    "mixed": ["250.00", "401.10", "V10", "E11"],
    "region": ["NA", "EU", "Zürich", "eu "],
    "flag": ["TRUE", "FALSE"],
    "big": ["-12345678901234567", "-12345678901234568", "5"],
    "amount": ["1,234.50", "17", " ", "$3.25", "n/a", "2,000", *map(str, range(20, 40))],
    "weight": [f"{index}.5 kg" for index in range(12)],
    "day": ["25/01/2024", "03/02/2024", "04/03/2024", "12/11/2023"],
    "size": ["S", "M", "L", ""],
}


@pytest.fixture(scope="module", params=["one_hot", "m_estimate"])
def awkward(request):
    random = np.random.default_rng(0)
    columns = {name: random.choice(cells, 150).tolist() for name, cells in AWKWARD.items()}
    columns |= {"id": [f"k{row:03}" for row in range(150)], "y": random.choice(["no", "yes"], 150).tolist()}
    derived = (
        Derivation("first", "prefix", ("code",)),
        Derivation("month", "month", ("day",)),
        Derivation("band", "bins", ("amount",), 3),
        Derivation("both", "joint", ("first", "size")),
        Derivation("top", "highest_index", ("size", "band")),
    )
    whole = as_file([list(columns), *zip(*columns.values(), strict=True)])
    model = encoders.fit(whole, "y", request.param, derived=derived, nominal=["big", "code"])
    return pd.DataFrame(columns), model, model.predict(whole)


@given(
    rows=st.lists(st.integers(0, 149), min_size=1, max_size=8),
    order=st.permutations([*AWKWARD, "id"]),
    form=st.sampled_from(["file", "semicolons", "no header", "pandas", "text frame", "polars", "arrow"]),
)
def test_any_rows_in_any_order_get_the_same_predictions(awkward, rows, order, form):
    frame, model, whole = awkward
    part = frame.loc[rows, order]
    file = as_file([order, *part.to_numpy().tolist()], ";" if form == "semicolons" else ",")
    new = {
        "no header": lambda: as_file(frame.loc[rows, [*AWKWARD, "id"]].to_numpy().tolist()),
        "pandas": lambda: pd.read_csv(io.BytesIO(file.content)),
        "text frame": lambda: part,
        "polars": lambda: pl.read_csv(file.content),
        "arrow": lambda: pa.Table.from_pandas(pd.read_csv(io.BytesIO(file.content))),
    }.get(form, lambda: file)()
    predicted = model.predict(new, accept_changes=True)
    assert predicted["id"].tolist() == whole["id"][rows].tolist()
    np.testing.assert_allclose(predicted["probability"], whole["probability"][rows], atol=1e-12)


@needs_real_tables
@pytest.mark.parametrize("file", sorted(path.name for path in REAL.glob("*.*") if path.suffix != ".md"))
def test_rows_of_real_tables(file):
    options = {"BTC-USD.csv": {"target": "Close", "derived": (Derivation("day", "weekday", ("Date",)),)}}.get(file, {})
    if file.startswith("breast"):
        options = {"nominal": ["column_2", "column_7"]}
    lines, random = (REAL / file).read_bytes().splitlines(keepends=True), np.random.default_rng(0)
    lines = lines[:: max(len(lines) // 2_000, 1)]
    table = File(file, b"".join(lines))
    model = encoders.fit(table, **options)
    reading, whole = model.schema.reading, model.predict(table).iloc[:, -1]
    header, body = lines[: int(reading.header)], [line for line in lines[int(reading.header) :] if line.strip()]
    for size in (1, 3, 40):
        rows = np.sort(random.choice(len(body), size, replace=False))
        content = b"".join([*header, *(body[row] for row in rows)])
        frame = pd.read_csv(io.BytesIO(content), sep=reading.separator, header=0 if header else None)
        for new in (File(file, content), frame, frame[random.permutation(frame.columns)]):
            same = np.isclose(model.predict(new, accept_changes=True).iloc[:, -1], whole[rows], rtol=1e-9)
            if not same.all():
                assert About.SEVERAL_READINGS in {note.kind for note in model.check(new)}
                assert same.mean() > 0.9


def test_a_lost_spelling_with_several_readings_is_said():
    train = column_file(["250", "250", "250.00", "V10", "NA", "NA", ""])
    new = pd.DataFrame({"c": [250, None], "n": [1.5, 2.5]})
    with pytest.warns(DataWarning, match="could stand for any of") as caught:
        assert encoders.encode(train, "count", apply_to=new)["c"].tolist() == [2, 2]
    assert [
        each.message.note.facts["levels"] for each in caught if each.message.note.kind is About.SEVERAL_READINGS
    ] == [["250", "250.00"], ["NA", "(missing)"]]


@pytest.mark.parametrize("kind", ["str", "category", "polars"])
def test_a_null_beside_the_level_na_is_missing(kind):
    frame = pd.DataFrame({"c": ["NA", "NA", "NA", "EU", "EU", None], "n": np.arange(6) + 0.5})
    frame = pl.from_pandas(frame) if kind == "polars" else frame.astype({"c": kind})
    for train, new in ((frame, frame[5:]), (column_file(["NA", "NA", "NA", "EU", "EU", ""]), frame)):
        assert encoders.encode(train, "count", apply_to=new)["c"].iloc[-1] == 1


def test_a_frame_that_may_have_lost_its_thousands_is_stopped():
    rows = [
        ["c", "x", "y"],
        *(["ab"[row % 2], ["1.234,50", "2.000", "17,25"][row % 3], row % 5 // 3] for row in range(30)),
    ]
    model = encoders.fit(as_file(rows), "y")
    with pytest.raises(encoders.ChangedData, match="may have been written for 2000"):
        model.predict(pd.DataFrame({"c": ["a"], "x": [2.0]}))
    assert len(model.predict(pd.DataFrame({"c": ["a", "b"], "x": [2.0, 2000.0]}))) == 2


def test_another_decimal_mark_is_stopped_where_it_is_ambiguous():
    model = encoders.fit(shop(), "y")
    new = as_file(
        [["size", "city", "plan", "price"], ["S", "Bern", "plus", "51,5"], ["S", "Bern", "plus", "49,125"]], ";"
    )
    with pytest.raises(encoders.ChangedData, match="another decimal mark"):
        model.predict(new)
    typed = pd.DataFrame({"size": "S", "city": "Bern", "plan": "plus", "price": [51.5, 49.125]})
    pd.testing.assert_frame_equal(model.predict(new, decimal=","), model.predict(typed))


def amounts_model(cells):
    rows = (["ab"[row % 2], cells[row % len(cells)], row % 5 // 3] for row in range(40))
    return encoders.fit(as_file([["c", "x", "y"], *rows]), "y", numeric=["x"])


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        (["0", "640", "9000"], ["1.200", "750"], About.OTHER_CONVENTION),
        (["500.25", "8999.5"], ["1.200", "3.500"], About.OTHER_CONVENTION),
        (["500,25", "8999,5"], ["1,200"], About.OTHER_CONVENTION),
        (["1%", "40%", "90%"], ["0.4", "0.85"], About.LOST_PERCENT),
        (["$10", "$25"], ["€12", "€20"], About.OTHER_SIGN),
        (["500.25", "8999.5"], ["1.200", "12.5"], None),
        (["0.5", "8999.5"], ["1.200"], None),
        (["0", "640", "9000"], ["1,200", "750.00"], None),
        (["1%", "40%", "90%"], ["0.4%", "40", "1"], None),
        (["$10", "€25"], ["€12", "20"], None),
    ],
)
def test_numbers_on_another_scale_are_stopped(first, second, kind):
    notes = amounts_model(first).check(as_file([["c", "x"], *(["a", cell] for cell in second)]))
    assert [(note.kind, note.severity) for note in notes] == ([(kind, "stop")] if kind else [])


def test_a_frame_that_may_have_lost_its_percent_signs_is_stopped():
    with pytest.raises(encoders.ChangedData, match=r"0\.4 may stand for 40%"):
        amounts_model(["1%", "40%", "90%"]).predict(pd.DataFrame({"c": ["a"], "x": [0.4]}))


@pytest.mark.parametrize(("first", "meant"), [(["0.05", "0.9"], 0.4), (["5", "90"], 40)])
def test_a_new_percent_sign_is_read_on_the_training_scale(first, meant):
    model = amounts_model(first)
    with pytest.warns(DataWarning, match=f"“40%” as {meant}"):
        found = model.predict(as_file([["c", "x"], ["a", "40%"]]))
    pd.testing.assert_frame_equal(found, model.predict(pd.DataFrame({"c": ["a"], "x": [meant]})))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["7%", "12.5%"], ["0.125", "0.07"]),
        (["7%", "12.5%"], [0.125, 0.07]),
        (["8:00", "16:30"], ["16:30:00", "08:00:00"]),
        (["08:00:00", "16:30:00"], ["16:30", "8:00"]),
        (["08:00", "16:30"], [time(16, 30), time(8)]),
    ],
)
def test_levels_as_a_workbook_holds_them(first, second):
    new = pd.DataFrame({"c": second, "n": 0.5})
    assert encoders.encode(column_file(first * 3), "label", nominal=["c"], apply_to=new)["c"].tolist() == [1, 0]


def test_a_new_percentage_is_not_taken_for_a_share():
    with pytest.warns(DataWarning, match="unseen in training"):
        encoders.encode(column_file(["100%", "50%"] * 3), "label", nominal=["c"], apply_to=column_file(["1%"] * 3))


def test_a_few_rows_keep_the_training_files_code_page():
    towns = ["København", "Århus", "Helsingør", "Odense"]
    train = as_file([["c", "n"], *([towns[row % 4], row + 0.5] for row in range(9))], encoding="cp1252")
    new = as_file([["c", "n"], ["København", 1]], encoding="cp1252")
    assert encoders.encode(train, "count", apply_to=new, encoding="cp1252")["c"].tolist() == [3]


def test_python_callers_are_warned_of_changed_values():
    frame = shop(100).astype({"price": str})
    frame.loc[3, ["price", "city"]] = ["about 12", "BERN"]
    X, y = frame.drop(columns="y"), frame["y"]
    for work in (
        lambda: encoders.encode(frame, "count", "y"),
        lambda: encoders.fit(frame, "y"),
        lambda: TableEncoder().fit_transform(X, y),
    ):
        assert kinds_warned(work) == [DoubtKind.MERGED_SPELLINGS, About.UNREADABLE_CELLS]
    assert kinds_warned(lambda: encoders.fit(shop(100), "y").predict(shop(100))) == []
    for work in (
        lambda: encoders.encode(frame, "count", "y"),
        lambda: TableEncoder().fit_transform(X),
        lambda: TableEncoder().fit(X),
    ):
        with pytest.warns(DataWarning) as caught:
            work()
        assert {each.filename for each in caught} == {__file__}
