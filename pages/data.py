"""Data: choose a table, and see how it was read."""

from pages.parts import layout, text, welcome
from pages.parts.sources import choose_source
from pages.parts.visit import current_visit

if space := layout.workspace():
    from pages.parts import overview

    overview.loaded_table(space)
else:
    layout.heading("Encoder Lab")
    welcome.show()
    if reason := current_visit().why_no_table:
        text.info(reason)
    if current_visit().unread:
        from pages.parts import overview

        overview.unread_table()
    choose_source()
