"""The manual's examples run, its links lead somewhere, and its generated page is current."""

import re
import shlex
from functools import partial

import pytest

import encoders
from encoders.cli.main import main
from encoders.present.reference import reference
from tests.helpers import ROOT

DOCS = ROOT / "docs"


def examples(language, *pages):
    return [
        block
        for page in pages
        for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    ]


@pytest.fixture(autouse=True)
def beside_the_samples(tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)


def prose(page):
    return re.sub("```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall("^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_relative_link_leads_to_a_file_and_a_heading():
    pages = [*ROOT.glob("*.md"), *DOCS.rglob("*.md"), ROOT / "sample_data" / "README.md"]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page))]
    broken = []
    for page, link in links:
        path, _, anchor = link.partition("#")
        linked = page.parent / path if path else page
        if not linked.exists() or (anchor and anchor not in anchors(linked)):
            broken.append(f"{page.name}: {link}")
    assert links
    assert broken == []


def test_the_encoder_reference_is_current():
    assert (DOCS / "reference" / "encoders.md").read_text(encoding="utf-8") == reference()


@pytest.mark.parametrize("page", ["command-line.md", "predicting.md", "best-mix.md", "first-table.md"])
def test_the_commands_run(page):
    for line in examples("sh", DOCS / "guide" / page)[0].splitlines():
        command, *arguments = shlex.split(line)[1:]
        briefly = ["--folds", "2", "--repeats", "1", "--jobs", "1"] if command == "compare" else []
        assert main([command, *briefly, *arguments]) == 0, line


@pytest.mark.parametrize(
    "code",
    examples("python", *sorted(DOCS.glob("guide/*.md")), ROOT / "README.md"),
    ids=lambda _: "example",
)
def test_the_python_examples_run(code, capsys, monkeypatch):
    for function in (encoders.compare, encoders.compare_across):
        monkeypatch.setattr(encoders, function.__name__, partial(function, folds=3, repeats=1, jobs=1))
    exec(code, {})
    assert re.search("Use One-hot|cabin|mine", capsys.readouterr().out)
