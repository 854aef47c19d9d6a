"""Build the wheel, install it in a new environment outside the checkout, and do the main job from there."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from benchmarks.browser import ROOT, Visitor, chromium, serving


def main(folder):
    def run(*command):
        return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout

    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, ROOT)
    venv.create(folder / "env")
    programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    pip = [sys.executable, "-m", "pip", "--python", folder / "env"]
    run(*pip, "install", "--quiet", "--no-compile", *folder.glob("*.whl"))

    lab = programs / "encoder-lab"
    shutil.copy(ROOT / "sample_data" / "titanic.csv", folder)
    table = ["titanic.csv", "--target", "survived"]
    compared = json.loads(run(lab, "compare", *table, "--repeats", "1", "--json", "--report", "report.html"))
    assert {each["status"] for each in compared["results"]} == {"ok"}
    assert "<svg" in (folder / "report.html").read_text(encoding="utf-8")
    run(lab, "fit", *table, "--output", "model.json")
    assert len(run(lab, "predict", "model.json", "titanic.csv").splitlines()) == compared["rows"] + 1

    with serving(folder / "log", [str(lab), "--port"], folder=folder) as server, chromium() as browser:
        visitor = Visitor(browser, server.url)
        visitor.click("Titanic")
        visitor.click("Compare encoders now")
        visitor.wait_for("Deciding metric")
    assert "Traceback" not in server.log.read_text()
    print("The installed wheel compares, reports, predicts and serves the dashboard.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="wheel with spaces ") as temporary:
        main(Path(temporary))
