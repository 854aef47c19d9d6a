"""Numbers as people write them: decimal commas, thousands separators, currency, percent, units."""

import re
from collections.abc import Iterable
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from encoders.arrays import Floats, Mask, Texts

Mark = Literal[".", ","]

MISSING_MARKERS = frozenset(
    {"", "?", "-", "--", "–", "—", ".", "..", "na", "n/a", "n.a.", "nan", "null", "none", "nil", "missing"}
    | {"<na>", "\\n", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!"}
    | {"inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "∞", "-∞"}
)
DOT_CODE = r"^\.([a-z](:.*)?)?$"  # how Stata and SAS write a missing value: ".", ".a", ".i: Not asked"
_SIGNS = r"(R|US)\$|\p{Sc}|%|USD|EUR|GBP|CHF|SEK|NOK|DKK|PLN|CZK|(kr|Rs|Fr)\.?|zł|Kč"
_BELOW = r"(?i)^(<|under|below|(less|fewer) than) ?"
_BOUND = rf"{_BELOW}=? ?|^(>=?|≥|≤|over|above|more than|up to) ?|\+$| (or|and) (more|over|above|older|less|under)$"
_EXPONENT = r"([eE][-+]?\d+)?"
_PLAIN = rf"^[-+]?(\d+\.?\d*|\.\d+){_EXPONENT}$"
_WITH_UNIT = re.compile(r"-?[\d.,]+(?:\s\d{3}[\d.,]*)*\s?([^\W\d][^\s\d]{0,7})")
LARGEST = 1e150  # its square is still finite


def _written(decimal: Mark) -> str:
    point, group = (r"\.", "[, '’]") if decimal == "." else (",", "[. '’]")
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}})"
    return rf"^[-+]?({whole}({point}\d*)?|{point}\d+){_EXPONENT}$"


def matches(texts: Texts, pattern: str) -> Mask:
    return np.array(pc.match_substring_regex(texts, pattern), dtype=bool)


def is_missing_marker(texts: Texts) -> Mask:
    lower = pc.utf8_lower(texts)
    return np.asarray(pc.is_in(lower, pa.array(MISSING_MARKERS))) | matches(lower, DOT_CODE)


def parse_numbers(texts: Texts, decimal: Mark, unit: str = "") -> tuple[Floats, Mask]:
    """Return each text's value, NaN where it has none, and which were read by removing signs or separators."""
    values = np.full(len(texts), np.nan)
    plain = matches(texts, _PLAIN if decimal == "." else r"^[-+]?\d+$")
    values[plain] = (texts if plain.all() else texts.filter(plain)).cast(pa.float64())
    dressed = ~plain
    if dressed.any():
        rest = pc.utf8_normalize(texts.filter(dressed), "NFKC")
        undress = [(rf" ?{re.escape(unit)}$", "")] if unit else []
        undress += [(rf" ?({_SIGNS}) ?", ""), ("^[−–]", "-"), (r"^\((.*)\)$", r"-\1")]
        undress += [(r"(\d)(?:([.,])|:)[-–—]+$", r"\1\2")]  # a price without cents: "131,-"
        undress += [(r"^(.*[.,]\d+)-$", r"-\1")]  # as ledgers print it; a bare "2-" is a school grade
        for pattern, replacement in undress:
            rest = pc.replace_substring_regex(rest, pattern, replacement)
        valid = matches(rest, _written(decimal))
        rest = pc.replace_substring_regex(rest.filter(valid), rf"[^-+\deE{decimal}]", "")
        dressed[dressed] = valid
        values[dressed] = pc.replace_substring(rest, ",", ".").cast(pa.float64())
    values[np.abs(values) > LARGEST] = np.nan
    return values, dressed


def parse_bounds(texts: Texts, decimal: Mark, unit: str = "") -> Floats:
    """Return the number in each capped value, such as "90+" or "89 or older", and NaN for any other text.

    "<5" becomes half of its bound, as is usual for values below a limit of detection.
    """
    bounds = parse_numbers(pc.replace_substring_regex(texts, _BOUND, ""), decimal, unit)[0]
    return np.where(matches(texts, rf"{_BELOW}[^=]") & (bounds > 0), bounds / 2, bounds)


def evident_mark(sample: Texts, unit: str = "") -> Mark | None:
    """Return the decimal mark under which more of the texts are numbers, if they differ."""
    point, comma = (np.isfinite(parse_numbers(sample, mark, unit)[0]).sum() for mark in (".", ","))
    if point == comma or max(point, comma) < len(sample) / 2:
        return None
    return "." if point > comma else ","


def shared_unit(sample: Iterable[str]) -> str:
    """Return the unit typed after nearly every number, as in "12.5 kg". A few values such as "3 stars" are levels."""
    texts = list(sample)
    units = [found[1] for text in texts if (found := _WITH_UNIT.fullmatch(text))]
    unit = max(set(units), key=units.count, default="")
    return unit if len(set(texts)) > 7 and units.count(unit) >= 0.9 * len(texts) else ""


def has_code_digits(texts: Texts) -> bool:
    """Return whether any text has leading zeros or more digits than a float holds, which a number would lose."""
    return bool(matches(texts, r"^(0\d+|-?\d{16,})$").any())


def number_name(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")
