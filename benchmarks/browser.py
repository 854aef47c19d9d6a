"""A real server and a real browser, for the benchmarks and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, sync_playwright

ROOT = Path(__file__).parents[1]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


@dataclass(frozen=True)
class Server:
    port: int
    process: subprocess.Popen[bytes]
    log: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait(30)


@contextmanager
def serving(
    log: Path,
    command: list[str] | None = None,
    environment: Mapping[str, str] | None = None,
    port: int = 0,
    folder: Path = ROOT,
) -> Iterator[Server]:
    """Starts the dashboard on a free loopback port. `command` ends with the option that takes the port."""
    if not port:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    command = command or [sys.executable, "-m", "encoders.cli.main", "--port"]
    own = {"STREAMLIT_SERVER_HEADLESS": "true", "ENCODER_LAB_FOLDER": str(log.with_name("workspaces"))}
    variables = {**os.environ, **own, **(environment or {})}
    with log.open("wb") as output:
        process = subprocess.Popen([*command, str(port)], cwd=folder, env=variables, stdout=output, stderr=output)
        server = Server(port, process, log)
        try:
            while not _listening(port):
                if process.poll() is not None:
                    raise RuntimeError(f"The server stopped: {log.read_text()}")
                time.sleep(0.02)
            yield server
        finally:
            server.stop()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        yield browser
        browser.close()


class Visitor:
    """One browser tab, with the few moves that a person makes."""

    def __init__(self, browser: Browser, url: str, width: int = 1440, height: int = 900, **context: Any) -> None:
        self.page: Page = browser.new_context(viewport={"width": width, "height": height}, **context).new_page()
        self.page.set_default_timeout(60_000)
        self.requests: list[str] = []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        self.page.locator("h1").first.wait_for()
        self.settle()

    def settle(self) -> None:
        """Wait until the page's script has been at rest for a moment, and note when it stopped."""
        self.rested_at = self.page.evaluate("""async () => {
            const state = () => document.querySelector('[data-testid=stApp]').dataset.testScriptState;
            let busy = Date.now();
            while (Date.now() - busy < 400) {
                if (state() !== 'notRunning') busy = Date.now();
                await new Promise(done => setTimeout(done, 5));
            }
            return busy / 1000;
        }""")

    def press(self, target: Locator) -> None:
        target.first.wait_for()
        self.pressed_at = time.time()
        target.first.click()
        self.settle()

    def click(self, name: str) -> None:
        self.press(self.page.locator("button:visible, summary:visible, [role=tab]:visible").filter(has_text=name))

    def go(self, name: str) -> None:
        self.press(self.page.get_by_test_id("stTopNavLink").filter(has_text=name, visible=True))

    def choose(self, label: str, *options: str) -> None:
        field = self.page.locator("[data-testid=stSelectbox], [data-testid=stMultiSelect]").filter(
            has=self.page.get_by_text(label, exact=True), visible=True
        )
        takes_several = field.first.get_attribute("data-testid") == "stMultiSelect"
        for option in options:
            field.locator("input").first.click()
            field.locator("input").first.fill(option)
            self.press(self.page.get_by_role("option", name=option, exact=True))
        if takes_several:
            self.page.keyboard.press("Escape")

    def upload(self, path: Path, index: int = 0) -> None:
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            self.page.locator("input[type=file]").nth(index).set_input_files(path)
        self.settle()

    def download(self, name: str, folder: Path) -> Path:
        with self.page.expect_download() as arriving:
            buttons = self.page.locator("[class*=st-key-download_] button:visible")
            buttons.filter(has_text=name).first.click()
        self.downloaded_from = arriving.value.url
        saved = folder / arriving.value.suggested_filename
        arriving.value.save_as(saved)
        self.page.locator(".st-key-downloads").wait_for(state="detached")
        self.settle()
        return saved

    def wait_for(self, text: str) -> None:
        self.page.get_by_text(text).first.wait_for(timeout=180_000)
        self.settle()

    def close(self) -> None:
        self.page.context.close()
