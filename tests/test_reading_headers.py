"""Where the table sits in its file: titles, headers of several rows, totals and notes."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import encoders
from encoders.table.options import ReadOptions
from encoders.table.reading import File, glimpse, read_table
from tests.helpers import FILES, read_text, said, shop

CLEAN = (FILES / "clean.csv").read_text()


def assert_same(table, reference):
    pd.testing.assert_frame_equal(table.frame(), reference.frame())


def test_sparse_first_rows_are_not_taken_for_a_title():
    assert read_text("x,,,\n" + "x,S,1.5,yes\ny,M,2.5,no\n" * 4).rows == 9


def test_numbered_column_names_are_a_header():
    table = read_text("country,2019,2020,2021\n" + "".join(f"c{row},{row}.5,{row}.25,{row * 3}\n" for row in range(9)))
    assert list(table.columns) == ["country", "2019", "2020", "2021"]


def test_a_repeated_first_row_is_still_data():
    assert read_text("x,S,1.5,yes\ny,M,2.5,no\n" * 4).rows == 8


def test_a_title_block_of_any_shape_is_skipped():
    titles = [
        "Report,,,\nPeriod:,01.01.2023,to,31.12.2023\nUnit:,Sales,,\n,,,\n",
        "Period:,01.01.2023,to,31.12.2023\n",
        "Read me,,,\nthis sheet,,,was typed\nby,hand,in,\nsee,the,,log\n",
        "Sales,by region,and size,draft\n\n",
        '"A title\nover two lines"\n',
    ]
    for title in titles:
        table = read_text(title + CLEAN)
        assert_same(table, read_text(CLEAN))
        assert table.options.skip_rows == title.count("\n")


@pytest.mark.parametrize(
    "notes",
    [
        "Source: our shop\n",
        "\nNotes\nAmounts are in euros,,,see page 2\n",
        "\nAs of:,05.01.2024\n" + "".join(f"Note {n}\n" for n in range(7)),
    ],
)
def test_notes_under_the_table_are_dropped(notes):
    table = read_text(CLEAN + notes)
    assert_same(table, read_text(CLEAN))
    assert "a footnote" in said(table.notes)


@pytest.mark.parametrize(("last", "rows"), [("K-1009,,", 10), ("1009,,", 10), ("\nK-1009,,", 10), ("Source: CRM,,", 9)])
def test_a_last_row_with_only_an_id_is_data(last, rows):
    body = "".join(f"K-100{row},{'ab'[row % 2]},{row}.5\n" for row in range(9))
    assert read_text(f"id,c,n\n{body}{last}\n").rows == rows


@pytest.mark.parametrize("periods", [("2000", "2005"), ("1/22/20", "1/23/20"), ("2024-01", "2024-02")])
def test_a_header_of_years_or_dates(periods):
    body = "".join(f"land {row},{row}.5,{row * 310},{'ab'[row % 2]}\n" for row in range(9))
    assert list(read_text(f"country,{','.join(periods)},group\n{body}").columns) == ["country", *periods, "group"]


def test_years_above_years_are_data():
    assert read_text("".join(f"land {row},{1990 + row},{2005 + row}\n" for row in range(9))).rows == 9


@pytest.mark.parametrize(
    ("name", "rows", "depth", "names"),
    [
        ("three_header_rows", 40, 3, ["StartDate", "Duration (in seconds)", "ResponseId", "Q1", "Q2"]),
        ("response_row", 30, 2, ["RespondentID", "Do you cycle?", "Age", "Region"]),
        ("question_grid", 30, 2, ["RespondentID", "Do you cycle?", "Rank these: Bike", "Rank these: Car"]),
    ],
)
def test_survey_headers_in_a_first_and_a_second_file(name, rows, depth, names):
    path = FILES / f"{name}.csv"
    table = read_table(path)
    assert (table.rows, table.options.header_rows, list(table.columns)[: len(names)]) == (rows, depth, names)

    lines = path.read_text().splitlines(keepends=True)
    plain = ",".join(table.columns) + "\n"
    whole = encoders.encode(path, "one_hot")
    for header in ("".join(lines[:depth]), "Export,\n\n" + "".join(lines[:depth]), plain):
        for count in (1, 3):
            second = File("new.csv", (header + "".join(lines[depth : depth + count])).encode())
            pd.testing.assert_frame_equal(
                encoders.encode(path, "one_hot", apply_to=second), whole[:count], check_dtype=False
            )


def test_a_question_over_two_lines_is_one_header_row():
    text = (FILES / "three_header_rows.csv").read_text().replace("Which drink?", '"Which\ndrink?"')
    assert_same(read_text(text), read_table(FILES / "three_header_rows.csv"))


def test_groups_above_repeated_names_are_joined():
    body = "".join(f"land {row},{row}.5,{row}.25,{row}.75,{row}.125\n" for row in range(9))
    table = read_text("country,2020,,2021,\n,low,high,low,high\n" + body)
    assert list(table.columns) == ["country", "2020: low", "2020: high", "2021: low", "2021: high"]


@pytest.mark.parametrize("first", ["Aruba,no data,no data", "Aruba,about 12,", "Aruba,,"])
def test_an_odd_first_row_is_no_second_header(first):
    body = "".join(f"land {row},{row}.5,{row}.25\n" for row in range(30))
    assert read_text(f"country,a,b\n{first}\n{body}").rows == 31


def test_the_header_can_be_pointed_at():
    table = read_table(FILES / "three_header_rows.csv", ReadOptions(skip_rows=1, header_rows=2))
    assert (table.rows, list(table.columns)[-1]) == (40, "Would you return?")
    assert read_table(FILES / "response_row.csv", ReadOptions(header_rows=1)).rows == 31
    assert glimpse(b"\xef\xbb\xbfTitle\r\n\r\na;b\r\n", ReadOptions()).rows == [["Title"], [""], ["a;b"]]


@settings(max_examples=12, derandomize=True, deadline=None)
@given(
    st.integers(0, 1_000), st.integers(5, 40), st.permutations(["size", "city", "plan", "price", "y"]), st.booleans()
)
def test_a_plain_table_loses_no_row(seed, rows, order, gaps):
    frame = shop(rows, seed=seed, gaps=gaps)[order].dropna(thresh=2)
    table = read_text(frame.to_csv(index=False))
    assert (table.rows, list(table.columns)) == (len(frame), order)


def test_tick_boxes_repeat_their_name_as_their_value():
    header = "Respondent ID,Age,Which do you own?,,,Region,Why?\n,Response,Bike,Car,Boat,Response,Open-Ended Response\n"
    rows = [
        [f"{9000 - 7 * row}", ["18-29", "30-44"][row % 2]]
        + [name if row % every else "" for name, every in (("Bike", 2), ("Car", 3), ("Boat", 5))]
        + [["North", "South", "East"][row % 3], "" if row % 4 else "habit"]
        for row in range(30)
    ]
    first, second = (File("t.csv", (header + "\n".join(map(",".join, part))).encode()) for part in (rows, rows[:2]))
    table = read_table(first)
    assert (table.rows, table["Which do you own?: Car"].missing) == (30, 10)
    whole = encoders.encode(first, "one_hot")
    pd.testing.assert_frame_equal(encoders.encode(first, "one_hot", apply_to=second), whole[:2], check_dtype=False)


BRANCHES = [f"F{row:02};{'NSW'[row % 3]};{1_000 + 37 * row},5;{10 + row};{'jn'[row % 2]}\n" for row in range(12)]
SUMS = f"{sum(1_000.5 + 37 * row for row in range(12)):.0f},0;{sum(range(10, 22))}"


def branches(top="", bottom=""):
    return read_text("Filiale;Region;Umsatz;Kunden;Ziel\n" + top + "".join(BRANCHES) + bottom)


@pytest.mark.parametrize("label", ["Insgesamt;", "Total général;-", ";I alt", ";"])
def test_a_totals_row_is_known_by_its_sums(label):
    for table in (branches(bottom=f"{label};{SUMS};\nQuelle: Amt\n"), branches(top=f"{label};{SUMS};\n")):
        assert_same(table, branches())
        assert "a totals row" in said(table.notes)


@pytest.mark.parametrize("row", ["Berlin;;90000,5;9000;", f"F99;N;{SUMS};j", f";N;{SUMS};"])
def test_a_large_row_is_no_total(row):
    assert (branches(top=row + "\n").rows, branches(bottom=row + "\n").rows) == (13, 13)


@pytest.mark.parametrize("block", ["Legende\n-;nichts vorhanden\nx;gesperrt\n", "Region;Anzahl\nNord;10\nSüd;12\n"])
def test_a_legend_under_the_table_is_dropped_whole(block):
    assert_same(branches(bottom="\n" + block), branches())


@pytest.mark.parametrize(
    ("header", "row", "names"),
    [
        ("Q1,Q2\nDo you cycle?,Do you walk?", "{answer},{answer}", ["Q1", "Q2"]),
        ('Id,Q1\nResponse ID,Age?\n"{""ImportId"":""id""}","{""ImportId"":""QID1""}"', "R_{n},{n}", ["Id", "Q1"]),
        ("Id,Happy?,Why?\n,Response,Open-Ended Response", "{n},{answer},text {n}", ["Id", "Happy?", "Why?"]),
        ("Id,Own,,\n,Bike,Car,Bus", "{n},{answer},{answer},", ["Id", "Own: Bike", "Own: Car", "Own: Bus"]),
        ("Shop,Sales,\n,2022,2023", "s{n},{n}.5,{n}.25", ["Shop", "Sales: 2022", "Sales: 2023"]),
    ],
)
def test_narrow_headers_of_several_rows(header, row, names):
    table = read_text("\n".join([header, *(row.format(n=20 + n, answer=["yes", "no"][n % 2]) for n in range(12))]))
    assert (table.rows, list(table.columns)) == (12, names)


@pytest.mark.parametrize("first", ["north,<0.5,<1", ",0.5,7"])
def test_a_first_row_of_measurements_is_data(first):
    assert read_text(f"site,lead,zinc\n{first}\n" + "".join(f"s{n},{n}.5,{n}\n" for n in range(30))).rows == 31


def test_a_message_is_no_table_but_names_in_angle_brackets_are():
    with pytest.raises(encoders.InputError, match="holds a message"):
        read_text("Internal Server Error\n\nThe server could not complete your request.\n")
    assert read_text("<TITLE>,<CLOSE>\na,1.5\nb,2.5\n").rows == 2
