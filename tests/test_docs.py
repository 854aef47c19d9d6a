"""The manual's examples print what it shows, its links lead somewhere, and its generated page is current."""

import doctest
import io
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout

import pytest

from encoders.cli.main import main
from encoders.present.reference import reference
from tests.helpers import ROOT

DOCS = ROOT / "docs"
GUIDES = [ROOT / "README.md", *sorted(DOCS.glob("guide/*.md"))]


def examples(page):
    """The language, code and shown output of each block that is Python, or nothing but our own commands."""
    pattern = r"^```(python|sh)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
    return [
        (language, code, output)
        for language, code, output in re.findall(pattern, page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
        if language == "python" or all(re.match(r"encoder-lab \w", line) for line in code.splitlines())
    ]


def printed_by(language, code, names):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as printed, redirect_stderr(printed):
        if language == "python":
            exec(code, names)
        else:
            for line in code.splitlines():
                assert main(shlex.split(line, comments=True)[1:]) == 0, line
    printed.seek(0)
    return printed.read()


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


@pytest.mark.parametrize("page", [page for page in GUIDES if examples(page)], ids=lambda page: page.stem)
def test_the_examples_print_what_the_page_shows(page, tmp_path, monkeypatch):
    """As in a doctest, three dots stand for what is left out, and so does the end. A page's examples run in turn."""
    for folder in ("sample_data", "tests"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code, shown in examples(page):
        printed = printed_by(language, code, names)
        if shown:
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(f"{shown.strip()}...", printed, flags), printed


def test_the_readme_lists_every_page():
    readme = prose(ROOT / "README.md")
    assert [page.name for page in DOCS.rglob("*.md") if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


def test_every_flag_that_the_manual_names_exists():
    known = set(re.findall(r"--[a-z][\w-]*", "".join(map(help_of, ["", *commands()]))))
    pages = [page for page in DOCS.rglob("*.md") if page.parent.name != "contributing"]
    named = {flag for page in pages for flag in re.findall(r"`(--[a-z][\w-]*)", prose(page))}
    assert named - known == {"--build-arg"}  # which is Docker's


def help_of(command):
    with redirect_stdout(io.StringIO()) as printed, pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    return printed.getvalue()


def commands():
    return re.findall(r"^    (\w+)  ", help_of(""), re.MULTILINE)
