import io
import json
import subprocess
import sys

import pandas as pd
import pytest

from encoders.cli.main import main
from tests.helpers import FILES, ROOT, shop

CLEAN = FILES / "clean.csv"


@pytest.fixture
def command(capfd):
    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        output, errors = capfd.readouterr()
        assert status == 0, errors
        return json.loads(output) if "--json" in arguments else output

    return call


@pytest.fixture
def table(tmp_path):
    shop(300).to_csv(tmp_path / "shop.csv", index=False)
    return tmp_path / "shop.csv"


def test_inspect(command):
    record = command("inspect", FILES / "missing_markers.csv", "--json")
    assert record["rows"] == 12
    assert [(each["name"], each["role"], each["levels"], each["missing"]) for each in record["columns"]] == [
        ("region", "nominal", 3, 0),
        ("size", "ordinal", 3, 0),
        ("amount", "numeric", 7, 4),
        ("bought", "target", 2, 0),
    ]
    assert "S < M < L" in command("inspect", CLEAN)
    assert command("inspect", CLEAN, "--no-header", "--sep", "comma", "--skip-rows", "2", "--json")["rows"] == 11


def test_encode(command, tmp_path):
    encoded = pd.read_csv(
        io.StringIO(command("encode", CLEAN, "--encoder", "ordinal", "--target", "bought", "--ordinal", "size=L,M,S"))
    )
    source = pd.read_csv(CLEAN)
    assert encoded["size"].tolist() == source["size"].map({"L": 0, "M": 1, "S": 2}).tolist()
    assert encoded[["amount", "bought"]].equals(source[["amount", "bought"]])
    command(
        "encode",
        CLEAN,
        "--encoder",
        "hashing",
        "--param",
        "hashing.buckets=2",
        "--ignore",
        "size,bought",
        "--output",
        tmp_path / "out.parquet",
    )
    assert list(pd.read_parquet(tmp_path / "out.parquet")) == ["region_1", "region_2", "amount"]


def test_compare(command, table, tmp_path):
    outputs = {
        "--report": "r.html",
        "--workbook": "w.xlsx",
        "--script": "s.py",
        "--save-settings": "s.json",
        "--chart": "c.svg",
    }
    files = [part for flag, name in outputs.items() for part in (flag, tmp_path / name)]
    record = command(
        "compare",
        table,
        "--target",
        "y",
        "--encoders",
        "one_hot,quantile",
        "--mix",
        "city=woe",
        "--repeats",
        1,
        "--json",
        "--details",
        *files,
    )
    assert (record["task"], record["rows"], record["metric"], record["recommended"]) == (
        "binary",
        300,
        "roc_auc",
        "one_hot",
    )
    results = {each["encoder"]: each for each in record["results"]}
    assert {name: (each["status"], each["width"]) for name, each in results.items()} == {
        "one_hot": ("ok", 16),
        "my_mix": ("ok", 10),
        "quantile": ("skipped", None),
    }
    assert results["one_hot"]["train_scores"]["roc_auc"] > results["one_hot"]["scores"]["roc_auc"] > 0.7
    assert sum(map(sum, results["one_hot"]["confusion"])) == 300
    assert all((tmp_path / name).stat().st_size > 500 for name in outputs.values())
    again = command("compare", table, "--settings", tmp_path / "s.json", "--json")
    assert [each["scores"] for each in again["results"]] == [each["scores"] for each in record["results"]]
    assert "Z-score" in command("compare", table, "--encoders", "count", "--across", "scalings", "--holdout", 0.3)


def test_advise_and_coefficients(command, table):
    columns = command("advise", table, "--target", "y", "--overrule", "city:tight_memory=yes", "--json")["columns"]
    assert [(each["name"], each["encoder"]) for each in columns[:2]] == [
        ("size", "polynomial"),
        ("city", "gray"),
    ]
    assert columns[1]["p_value"] < 0.01
    assert len(command("coefficients", table, "--json")["terms"]) == 1 + 1 + 4 + 6 + 2


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["inspect", "nowhere.csv"], "Cannot open"),
        (["inspect", FILES / "extra_field.csv"], "Line 13"),
        (["inspect", CLEAN, "--encoding", "klingon"], "no text encoding"),
        (["inspect", CLEAN, "--nominal", "size", "--numeric", "size"], "both"),
        (["compare", FILES / "one_class.csv", "--target", "bought"], "has one value"),
        (["compare", FILES / "spelling_variants.csv", "--encoders", "onehot"], "Did you mean “one_hot”"),
        (["compare", CLEAN, "--target", "bougt"], "Did you mean “bought”"),
        (["compare", CLEAN, "--positive", "maybe"], "no class"),
        (["compare", CLEAN, "--target", "amount", "--time", "amount"], "cannot also decide"),
        (["compare", CLEAN, "--folds", "1"], "Folds must be"),
        (["compare", CLEAN, "--folds", "many"], "--folds"),
        (["compare", CLEAN, "--c", "nan"], "C must be"),
        (["compare", CLEAN, "--metric", "r2"], "no metric"),
        (["compare", CLEAN, "--task", "regression"], "not numbers"),
        (["compare", CLEAN, "--ignore", "region,size", "--encoders", "quick"], "No column is categorical"),
        (["compare", CLEAN, "--report", CLEAN], "overwrite the input"),
        (["encode", CLEAN, "--encoder", "target"], "--target"),
        (["encode", CLEAN, "--encoder", "base_n", "--param", "base_n.base=1"], "from 2 to 16"),
    ],
)
def test_bad_input_is_one_line_and_status_2(arguments, said, capfd):
    assert main([str(argument) for argument in arguments]) == 2
    output, errors = capfd.readouterr()
    assert (output, len(errors.splitlines())) == ("", 1)
    assert said in errors


def test_the_first_page_imports_nothing_heavy():
    code = (
        "import sys, app, pages.parts.shared.sources; "
        "print(sorted({'pandas', 'scipy', 'sklearn', 'altair', 'category_encoders'} & set(sys.modules)))"
    )
    assert (
        subprocess.run(
            [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True
        ).stdout.strip()
        == "[]"
    )


def test_a_full_disk_gets_one_line():
    command = [sys.executable, "-m", "encoders.cli.main", "encode", str(FILES / "clean.csv"), "--encoder", "one_hot"]
    with open("/dev/full", "wb") as full:
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert ended.returncode == 2
    assert ended.stderr.splitlines()[-1] == "encoder-lab: Cannot write the output: No space left on device."
    assert "Traceback" not in ended.stderr


def test_commands_start_without_the_slow_libraries():
    code = "import sys, encoders.cli.commands; print(list({'scipy.stats', 'sklearn', 'altair'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
