"""One tab: whose browser it is, and which of that browser's tables it shows."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import streamlit as st

from encoders.jobs.job import Call, JobStopped
from encoders.messages import InputError, quote
from pages.parts.server import internals
from pages.parts.server.gate import COOKIE, Browser
from pages.parts.server.jobs import Jobs
from pages.parts.server.keeping import Address, workspaces
from pages.parts.server.store import TABLE_NAME
from sample_data import Sample

if TYPE_CHECKING:
    from encoders.lab.recipe import Recipe
    from encoders.table.options import ReadOptions
    from pages.parts.server.workspace import Source, Workspace

_NOT_HERE = (
    "That table is not here. It was forgotten or has expired, or it was opened in another browser, "
    "and only that browser can see it."
)


def _why_not_here() -> str:
    reason = workspaces().why_no_store
    return f"Stored tables cannot be opened here. {reason}" if reason and workspaces().store.hours else _NOT_HERE


def current_visit() -> "Visit":
    if "visit" not in st.session_state:
        st.session_state.visit = Visit(st.context.cookies.get(COOKIE))
    return st.session_state.visit


class Visit:
    def __init__(self, cookie: str | None = None) -> None:
        self.browser = Browser.of({COOKIE: cookie or ""})
        self.own_jobs = Jobs(self.browser.id, 0)  # for work that needs no table
        self.address: Address | None = None
        self.unread: Source | None = None  # an upload that failed, kept so that its options can be corrected
        self.unread_options: ReadOptions | None = None
        self.awaited: dict[Hashable, Call] = {}  # the last call of each function that this tab waited for
        self.stopped: dict[int, str] = {}  # calls that must not start again by themselves, and why
        self.why_no_table: str | None = None
        self._problem: str | None = None
        self._in_address_bar: str | None = None

    @property
    def space(self) -> "Workspace | None":
        if self.address is None:
            return None
        space = self._find(self.address)
        if space is None:
            self.address = None
            self._give_up_calls()
        return space

    def take_problem(self) -> str | None:
        space = self.space
        problem, self._problem = self._problem, None
        return problem or (space.take_problem() if space else None)

    def follow_link(self, table: str | None) -> None:
        """After a reload or Back, the page's address says which table to show."""
        if table and table != self._in_address_bar:  # just after an upload, it still names the table before
            self.open(table)

    def open(self, table: str) -> None:
        if self._find(self._address_of(table)):
            self._switch_to(self._address_of(table))
        elif self.address:  # the table on show stays, and would otherwise pass for the one that was asked for
            self._problem = self.why_no_table

    def load_sample(self, sample: Sample) -> None:
        from encoders.lab.recipe import Recipe
        from pages.parts.server.workspace import sample_table

        with self.reporting():
            address = self._address_of(self.browser.digest(f"sample {sample.id}".encode()))
            self._load(address, sample_table(sample.id)[0], Recipe().updated(**sample.tags))

    def load_upload(self, source: "Source", reading: "ReadOptions") -> None:
        """Show an upload. A file that this browser has worked on before comes back with its tags and runs."""
        from encoders.lab.recipe import Recipe

        self.unread, self.unread_options = source, reading
        with self.reporting(f"{quote(source.name)} was not loaded. "):
            self._load(self._address_of(self.browser.digest(source.content)), source, Recipe(reading=reading))

    def reread(self, reading: "ReadOptions") -> None:
        """Read the file on show another way. Another sheet is another table, with its own tags and runs."""
        from encoders.lab.recipe import Recipe

        if not (space := self.space) or not self.address:
            return
        if reading.sheet in (space.recipe.reading.sheet, space.sheet):
            space.reread(reading)
            return
        with self.reporting():
            address = self._address_of(self.address.file)
            first = workspaces().find(address, space.source.content)
            if reading.sheet and not (first and first.sheet == reading.sheet):
                address = self._address_of(f"{address.file}-{self.browser.digest(reading.sheet.encode())[:8]}")
            self._load(address, space.source, Recipe(reading=reading))

    def forget(self, table: str) -> None:
        if self.address and self.address.file == self._address_of(table).file:
            self._switch_to(None)
        with self.reporting():
            workspaces().forget(self._address_of(table))

    def keep(self) -> None:
        workspaces().use(self.address, internals.this_tab())

    def wait_for(self, function: Hashable, call: Call) -> None:
        """It takes the place of this tab's last call of the same function."""
        call.want(self)
        earlier, self.awaited[function] = self.awaited.get(function), call
        if earlier and earlier is not call:
            earlier.give_up(self)

    def stop_waiting_for(self, function: Hashable, call: Call) -> bool:
        """Whether the tab was still waiting for it."""
        return self.awaited.get(function) is call and self.awaited.pop(function, None) is call

    def link(self) -> str | None:
        """What the address bar should hold."""
        self._in_address_bar = self.address.table if self.address else None
        return self._in_address_bar

    def _find(self, address: Address) -> "Workspace | None":
        try:
            space = workspaces().find(address) if TABLE_NAME.fullmatch(address.table) else None
        except InputError as error:
            space, self.why_no_table = None, str(error)
        else:
            self.why_no_table = None if space else _why_not_here()
        return space

    def _load(self, address: Address, source: "Source", recipe: "Recipe") -> None:
        from pages.parts.server.workspace import Workspace

        try:
            known = workspaces().find(address, source.content)
        except JobStopped:  # the stored work is sound, and another try may open it
            raise
        except InputError as error:  # the file is at hand, so a stored workspace that cannot be opened is replaced
            fresh = Workspace(source, recipe, self.browser.id)
            self._problem = f"The earlier work on this table could not be restored. {error}"
            known = workspaces().replace(address, fresh)
        if known:
            known.source = source  # it may have a new name
        else:
            workspaces().add(address, Workspace(source, recipe, self.browser.id))
        self._switch_to(address)

    def _switch_to(self, address: Address | None) -> None:
        self.address, self.unread, self.why_no_table = address, None, None
        self._give_up_calls()

    def _give_up_calls(self) -> None:
        calls, self.awaited = list(self.awaited.values()), {}
        self.stopped.clear()
        for call in calls:
            call.give_up(self)

    def _address_of(self, table: str) -> Address:
        return Address(self.browser, table)

    @contextmanager
    def reporting(self, prefix: str = "") -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._problem = f"{prefix}{error}"
