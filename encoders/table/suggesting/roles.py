"""Suggest each column's role from its own name and values."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from encoders.memo import remembered
from encoders.messages import quote
from encoders.table.column import Column, Table
from encoders.table.dates import DAY_COUNTS, day_name
from encoders.table.numbers import matches
from encoders.table.spelling import UNSPACED_LETTER
from encoders.table.suggesting.histogram import Histogram
from encoders.table.suggesting.name_clues import ID_WORDS, hints_at_order, is_plural, is_postal, name_clue, words_in
from encoders.table.suggesting.odd_numbers import words_among_numbers
from encoders.table.suggesting.scales import MOST_LEVELS, has_no_rank, recognise, resembles_a_scale
from encoders.table.tags import DATE_PARTS, FittedDerivation, Role

MOST_CLASSES = 50
_FIRST_ROWS = 20_000  # enough to see how the rows are ordered


@dataclass(frozen=True)
class Suggestion:
    role: Role
    reason: str
    is_id: bool = False  # it tells the rows apart, so it goes beside their predictions
    unsure: bool = False  # name and values leave it open, so the role is only the best guess


def suggestion_for(table: Table, column: Column, dates_and_text: bool = True) -> Suggestion:
    suggestion = suggested_role(column, column is next(iter(table)))
    if column.categorical and suggestion.role != "ordinal" and column.distinct > 1:
        return Suggestion("nominal", "Its type is categorical.")
    if dates_and_text and column.distinct == 1 and column.missing and suggestion.role == "ignore":
        return Suggestion("nominal", "It holds one value or nothing, like a tick box.")
    if dates_and_text and remembered(column, "is text", None, lambda: _is_free_text(column)):
        return Suggestion("text", "It is free text.")
    return suggestion


def _is_free_text(column: Column) -> bool:
    """Return whether most cells are phrases of their own, or many are whole sentences. Codes are no words."""
    is_varied = column.distinct > max(_present(column) / 2, 7)
    if column.kind != "text" or column.order or not (is_varied or column.distinct > 100):
        return False
    sample = pc.utf8_slice_codeunits(column.texts[:200], 0, 500)
    pieces = pc.utf8_split_whitespace(pc.replace_substring_regex(sample, UNSPACED_LETTER + "{3}", " word "))
    words = matches(pieces.flatten(), r"^\pP*\pL[\pL\pM\pP]*$").sum() / len(sample)
    return bool(words >= (2.75 if is_varied else 4 if column.distinct > _present(column) / 4 else 8))


def suggested_role(column: Column, comes_first: bool) -> Suggestion:
    return remembered(column, "role", comes_first, lambda: _role(column, comes_first))


def _role(column: Column, comes_first: bool) -> Suggestion:
    if column.distinct == 0:
        return Suggestion("ignore", "It is empty.")
    if column.distinct == 1 and not (column.missing and column.kind == "text"):
        return Suggestion("ignore", "It has one value.")
    if column.made_by == "code":
        return Suggestion("nominal", "It gives each frequent code for a missing value an effect of its own.")
    if column.derivation and column.made_by in DATE_PARTS:
        return Suggestion("numeric" if column.made_by in DAY_COUNTS else "ordinal", _describe_part(column.derivation))
    if column.order:
        return Suggestion("ordinal", "Its levels come in order.")
    if column.kind == "date":
        return Suggestion("time", "It holds dates.")
    if is_postal(column.name):
        return Suggestion("nominal", "Its name suggests postal codes.")
    return _text_role(column) if column.kind == "text" else _number_role(column, comes_first)


def _describe_part(fitted: FittedDerivation) -> str:
    if fitted.derivation.kind == "elapsed":
        return f"It counts the days since {day_name(fitted.edges[0])}."
    return f"It is the {DATE_PARTS[fitted.derivation.kind]} of {quote(fitted.derivation.sources[0])}."


def _present(column: Column) -> int:
    return len(column.codes) - column.missing


def _is_nearly_unique(column: Column) -> bool:
    return _present(column) >= 8 and column.distinct > 0.9 * _present(column)


def _text_role(column: Column) -> Suggestion:
    levels = column.texts.filter(~column.absent).to_pylist() if column.distinct <= MOST_LEVELS else []
    if scale := recognise(levels):
        return Suggestion("ordinal", f"Its levels are {scale.name}.")
    if words_among_numbers(column):
        return Suggestion("nominal", "It holds numbers, and too many words to treat them as missing.", unsure=True)
    words_per_text = np.mean([len(text.split()) for text in column.texts[:200].to_pylist()])
    if words_per_text >= 4 and column.distinct > max(_present(column) / 2, 7):
        return Suggestion("ignore", "Most rows have a long value of their own.")
    if _is_nearly_unique(column):
        return Suggestion("ignore", "Nearly every row has its own value, like an id.", is_id=True)
    # Without a known order the guess stays nominal: an alphabetical order would mislead.
    if resembles_a_scale(levels):
        return Suggestion(
            "nominal", "Some of its levels read like steps of a scale, so it may have an order.", unsure=True
        )
    if hints_at_order(column.name) and sum(not has_no_rank(level) for level in levels) > 2:
        return Suggestion("nominal", "Its name suggests an order, but its levels do not show which.", unsure=True)
    return Suggestion("nominal", "It holds labels with no known order.")


def _number_role(column: Column, comes_first: bool) -> Suggestion:
    clue, last_word = name_clue(column.name), words_in(column.name)[-1]
    if not column.is_whole:
        if last_word in {"id", "code", "version"} and not _is_nearly_unique(column):
            return Suggestion("nominal", "Its name suggests codes, but its numbers have decimals.", unsure=True)
        return Suggestion("numeric", "It holds numbers with decimals.")
    if column.distinct == 2:
        return Suggestion("numeric", "It holds two numbers, which need no encoding.")
    if clue == "amount":
        return Suggestion("numeric", "Its name suggests a count or an amount.")
    if _is_nearly_unique(column):
        steps = np.diff(column.values[column.codes[:_FIRST_ROWS]])
        if last_word in ID_WORDS or (steps == 1).mean() > 0.9 or (comes_first and (steps >= 0).mean() > 0.85):
            return Suggestion("ignore", "It numbers the rows, like an id.", is_id=True)
        if clue == "code":
            reason = "Its name suggests codes, and nearly every row has its own, like an id."
            return Suggestion("ignore", reason, is_id=True, unsure=column.distinct < _present(column))
    if clue == "rank" and column.distinct <= 10:
        return Suggestion("ordinal", "Its name suggests ranks.")
    if clue == "code":
        return _role_under_code_name(column)
    if clue == "calendar" and column.distinct <= 12:
        return Suggestion("ordinal", "Its name suggests steps of the calendar.")
    guess = _role_from_counts(column)
    if guess.role == "nominal" and guess.unsure and is_plural(column.name):
        return Suggestion("numeric", "Its name suggests a count, but its numbers behave like codes.", unsure=True)
    if last_word in ID_WORDS and guess.role == "numeric":
        return Suggestion("numeric", "Its name could mean a count or a code.", unsure=True)
    return guess


_QUANTITY = Suggestion("numeric", "It holds counts or amounts.")


def _role_under_code_name(column: Column) -> Suggestion:
    """Return nominal, unless the values spread like amounts: in "MPG city" the last word only says where."""
    words = words_in(column.name)
    if len(words) > 1 and words[-1] not in {"id", "code"} and column.distinct >= 10:
        histogram = Histogram.of(column)
        if histogram.values[0] > 1 and histogram.neighbours_are_alike() and not histogram.spikes().any():
            return Suggestion("numeric", "Its name suggests codes, but its numbers spread like amounts.", unsure=True)
    return Suggestion("nominal", "Its name suggests codes, not amounts.")


def _role_from_counts(column: Column) -> Suggestion:
    """Return the role of whole numbers whose name says nothing."""
    histogram = Histogram.of(column)
    if histogram.values[0] < -1:  # -1 often stands for "unknown" among codes
        return _QUANTITY
    if histogram.looks_like_years():
        return Suggestion("numeric", "Its numbers look like years.")
    if histogram.heaps_like_a_quantity():
        return _QUANTITY
    spikes = histogram.spikes()
    if column.distinct >= 20 and spikes.sum() >= max(3, 0.01 * column.distinct) and not _is_nearly_unique(column):
        plain = spikes.sum() >= 10 and histogram.share(spikes) >= 0.3
        reason = "Its numbers behave like codes: neighbouring values have unrelated counts."
        return Suggestion("nominal", reason, unsure=not plain)
    if column.distinct >= 10 and histogram.values[0] == 1 and _comes_in_blocks(column):
        return Suggestion("nominal", "Its rows come in blocks of one number, as if it numbered groups.", unsure=True)
    if histogram.is_numbered_list():
        return _QUANTITY if is_plural(column.name) else _role_of_numbered_list(histogram)
    digits = histogram.usual_digits()
    if digits >= 3 and histogram.is_sparse():
        return Suggestion("nominal", f"A few scattered numbers of {digits} digits recur, as codes do.", unsure=True)
    if digits >= 5:
        return Suggestion(
            "numeric", f"Nearly all of its numbers have {digits} digits, so they may be codes.", unsure=True
        )
    return _QUANTITY


def _comes_in_blocks(column: Column) -> bool:
    numbers = column.values[column.codes[:_FIRST_ROWS]]
    numbers = numbers[~np.isnan(numbers)]
    blocks = np.count_nonzero(np.diff(numbers)) + 1
    return bool(blocks <= len(numbers) / 3 and blocks == len(np.unique(numbers)))


def _role_of_numbered_list(histogram: Histogram) -> Suggestion:
    """Return the role of 1, 2, 3 and so on, which is unsure unless the histogram is long and smooth."""
    lowest, highest, size = histogram.values[0], histogram.values[-1], len(histogram.values)
    span, turns, flat = f"{lowest:.0f} to {highest:.0f}", histogram.turns(), histogram.is_flat()
    usual_rating = highest in (5, 10)
    if turns >= max(3, size / 5) and not usual_rating and not histogram.neighbours_are_alike():
        return Suggestion("nominal", f"It holds {span} with unrelated counts, as codes do.", unsure=True)
    if flat and 6 <= size <= 31 and not usual_rating:
        return Suggestion("nominal", f"It holds {span} about equally often, as codes such as weekdays do.", unsure=True)
    # Counts start at 0. A few codes form one hill by chance; many do not.
    smooth = turns <= max(1, size / 10) and not flat
    if smooth and (lowest == 0 or size >= 8):
        return _QUANTITY
    return Suggestion("numeric", f"It holds {span}, which could be counts, ratings or codes.", unsure=True)
