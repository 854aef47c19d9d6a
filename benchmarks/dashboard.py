"""The dashboard: its start, its clicks at two table sizes, and a classroom."""

import asyncio
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

import encoders
from benchmarks.browser import Visitor, chromium, serving
from benchmarks.output import section, timed
from benchmarks.pupil import Pupil
from benchmarks.scale import memory_of, saved
from benchmarks.tables import synthetic
from encoders.lab.recipe import Recipe
from pages.parts.server.jobs import scheduler
from pages.parts.server.workspace import Source, Workspace

_CLASS = 40


def first_page() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        empty = Path(folder, "empty.py")
        empty.write_text("import streamlit as st\nst.title('Empty')\n")
        commands = {
            "Empty Streamlit app": [sys.executable, "-m", "streamlit", "run", str(empty), "--server.port"],
            "Encoder Lab": None,
        }

        def start(command: list[str] | None) -> float:
            page, started = browser.new_page(), time.perf_counter()
            with serving(Path(folder, "log"), command) as server:
                page.goto(server.url)
                page.get_by_text("Empty" if command else "Price candles").wait_for()
                seconds = time.perf_counter() - started
                page.close()
                return seconds

        empty_app, ours = (statistics.median(start(command) for _ in range(5)) for command in commands.values())
    section(
        "From the command to the first page, median of five",
        [{"Empty app s": empty_app, "Encoder Lab s": ours, "Ratio": ours / empty_app}],
        2,
    )


_CLICKS: dict[str, Callable[[Visitor], None]] = {
    "Open Columns": lambda visitor: visitor.go("Columns"),
    "Make a column ordinal": lambda visitor: visitor.press(visitor.page.get_by_role("radio", name="Ordinal")),
    "Reverse its order": lambda visitor: visitor.click("Reverse"),
    "Open Preview": lambda visitor: visitor.go("Preview"),
    "Preview another column": lambda visitor: visitor.choose("Column", "category_3"),
    "Open Compare": lambda visitor: visitor.go("Compare"),
    "Change the metric": lambda visitor: visitor.choose("Deciding metric", "F1"),
    "Look inside": lambda visitor: visitor.click("Look inside"),
    "Open Advice (ranks the columns)": lambda visitor: visitor.go("Advice"),
    "Open Export": lambda visitor: visitor.go("Export"),
    "Open Advice again": lambda visitor: visitor.go("Advice"),
    "Open Data": lambda visitor: visitor.go("Data"),
}


def _visit(visitor: Visitor, file: Path) -> dict[str, float]:
    def upload() -> None:
        visitor.upload(file)
        visitor.wait_for("of them categorical")

    def compare() -> None:
        visitor.page.get_by_role("button", name=re.compile(r"Compare \d")).click()
        visitor.wait_for("Deciding metric")

    def finish() -> None:
        visitor.page.get_by_text("So far, use").wait_for(state="detached", timeout=180_000)
        visitor.settle()

    seconds = {"Upload and read": timed(upload)[0]}
    for name, click in _CLICKS.items():
        click(visitor)
        seconds[name] = visitor.rested_at - visitor.pressed_at
        if name == "Open Compare":
            seconds["Compare, to the first verdict"] = timed(compare)[0]
            seconds["Then the best mix and boosting"] = timed(finish)[0]
    visitor.close()
    return seconds


def clicks() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder, "log")) as server,
        chromium() as browser,
    ):
        files = [saved(synthetic(rows), folder, f"{rows}.csv") for rows in (500, 1_000, 1_000_000)]
        _, small, large = (
            _visit(Visitor(browser, server.url), file) for file in files
        )  # the first visit pays for imports
    rows = [
        {
            "Click": name,
            "1,000 rows s": small[name],
            "1,000,000 rows s": large[name],
            "Ratio": large[name] / small[name],
        }
        for name in small
    ]
    section("Clicks in Chromium, until the page's script rests", rows, 2)


async def _same_sample(url: str, pupils: int) -> float:
    present = [await Pupil.arrive(url, "Adult") for _ in range(pupils)]
    seconds = max(await asyncio.gather(*(pupil.compare() for pupil in present)))
    for pupil in present:
        await pupil.socket.close()
    return seconds


def neighbours() -> None:
    """A small comparison beside another visitor's forest, and how soon Cancel frees the forest's processors."""

    def small(seed: int) -> float:
        space = Workspace(Source("small.csv", synthetic(300, seed=seed).to_csv(index=False).encode()), quick, "small")
        return timed(lambda: (job := space.start(quick.settings).job) and job.wait())[0]

    quick = Recipe().updated(encoders="quick")
    alone = statistics.median([small(seed) for seed in range(7)][2:])  # the first pay for starting the workers
    forest = quick.updated(model="forest")
    large = Workspace(Source("large.csv", synthetic(200_000).to_csv(index=False).encode()), forest, "large")
    run = large.start(forest.settings)
    time.sleep(8)
    busy = [child for child in psutil.Process().children() if child.cpu_percent(0.3) > 20]
    beside = statistics.median(small(seed) for seed in range(7, 12))
    run.cancel()
    freed = timed(lambda: psutil.wait_procs(busy))[0]
    figures = {
        "Alone s": alone,
        "Beside the forest s": beside,
        "Ratio": beside / alone,
        "Cancel frees the cores in s": freed,
    }
    section("The quick set on 300 rows while another visitor runs a forest on 200,000", [figures], 2)


def classroom() -> None:
    times = []
    for pupils in (1, _CLASS):  # a server each, so that the class does not find a finished run
        with tempfile.TemporaryDirectory() as folder, serving(Path(folder, "log")) as server:

            async def lesson(url: str = server.url, pupils: int = pupils) -> float:
                await (await Pupil.arrive(url, "Titanic")).compare()  # imports and workers
                return await _same_sample(url, pupils)

            times.append(asyncio.run(lesson()))
    section(
        "The Adult sample, from the click to the drawn verdict",
        [{"One visitor s": times[0], "Last of forty s": times[1], "Ratio": times[1] / times[0]}],
        2,
    )

    tables = [synthetic(30_000, seed=seed) for seed in range(_CLASS)]
    quick = Recipe().updated(encoders="quick")
    spaces = [
        Workspace(Source("table.csv", table.to_csv(index=False).encode()), quick, f"visitor {number}")
        for number, table in enumerate(tables)
    ]
    started, peak = time.perf_counter(), 0.0
    runs = [space.start(space.recipe.settings) for space in spaces]
    furthest = max(scheduler().jobs_ahead(past.job) for past in runs if past.job) + 1
    while any(past.job for past in runs):
        peak = max(peak, memory_of(psutil.Process()))
        time.sleep(0.2)
    seconds = time.perf_counter() - started
    alone = [encoders.compare(table, "target", encoders="one_hot").verdict.leader.score for table in tables]
    own = sum(
        abs(past.comparison["one_hot"].score("roc_auc") - score) < 1e-9 for past, score in zip(runs, alone, strict=True)
    )
    figures = {
        "All finished s": seconds,
        "Furthest place in the queue": furthest,
        "Peak MB": round(peak),
        "Scores equal to a run alone": own,
    }
    section("Forty workspaces with different uploads of 30,000 rows, without their pages", [figures], 1)
