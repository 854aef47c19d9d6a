"""Data: choose a table, and see how it was read."""

from pages.parts.data import welcome
from pages.parts.server.visit import current_visit
from pages.parts.shared import layout, text
from pages.parts.shared.sources import choose_source

if space := layout.workspace():
    from pages.parts.data import overview

    overview.loaded_table(space)
else:
    layout.heading("Encoder Lab")
    welcome.show()
    if reason := current_visit().why_no_table:
        text.info(reason)
    if current_visit().unread:
        from pages.parts.data import overview

        overview.unread_table()
    choose_source()
