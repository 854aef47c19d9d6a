"""The errors that users read, and the helpers that word them."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import islice


class InputError(ValueError):
    """The file or the settings cannot be used. The message names the cause and the remedy."""

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option  # the one that would mend it; each interface has its own name for that


class NotApplicable(InputError):
    """An encoder has no meaning for this table, or would not fit in memory. It is skipped."""


def require(holds: bool, message: str) -> None:
    if not holds:
        raise InputError(message)


def quote(text: object, longest: int = 60) -> str:
    """Mark users' text in a message, so that every display can keep it literal."""
    line = " ".join(str(text).splitlines())
    return f"“{line[:longest]}…”" if len(line) > longest else f"“{line}”"


def listing(items: Iterable[object], most: int = 6, conjunction: str = "and") -> str:
    """Join items as a sentence would: "a, b and c", or "a, b and 7 more"."""
    rest = iter(items)
    shown = [str(item) for item in islice(rest, most + 1)]  # “1 more” would be no shorter than the item
    if hidden := sum(1 for _ in rest):
        shown[-1] = f"{hidden + 1:,} more"
    return f" {conjunction} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(texts: Iterable[object], most: int = 6) -> str:
    return listing(map(quote, texts), most)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def at_lines(lines: Sequence[int]) -> str:
    return f"{'line' if len(lines) == 1 else 'lines'} {listing(lines, 5)}"


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    names = list(known)
    near = get_close_matches(name.casefold(), [each.casefold() for each in names], n=1)
    if near:
        remedy = f"Did you mean {quote(next(each for each in names if each.casefold() == near[0]))}?"
    else:
        remedy = f"Choose from {quoted(names, 12)}."
    return InputError(f"There is no {kind} {quote(name)}. {remedy}")
