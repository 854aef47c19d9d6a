"""Which known level a cell stands for, when it is spelled differently or a frame has lost its spelling."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from encoders.table.formats import Format
from encoders.table.numbers import DOT_CODE, MISSING_MARKERS, parse_numbers
from encoders.table.options import CaseMerging
from encoders.table.spelling import spelling_keys

Readings = list[int]  # the codes that fit one cell: none for a new level, several if it is ambiguous

# What `pandas.read_csv` turns into NaN unless it is told otherwise.
READ_AS_NAN = frozenset(
    {"#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>"}
    | {"N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"}
)
_PADDED = re.compile(r"^-?0\d|\.\d*[1-9]0+$")  # zeros that someone meant, as in 020 and 1.10
_CLOCK_ZEROS = re.compile(r"^0(?=\d:)|(?<=\d:\d\d):00(\.0+)?$")  # 08:00:00 is 8:00
LONG_INTEGER = re.compile(r"-?\d{16,}")  # two of them can be equal as floats and still differ


class KnownLevels:
    """With k levels, code k means a missing cell. `merges` names spellings that stand for another level."""

    def __init__(
        self, levels: Sequence[str], written: Format, merges: Mapping[str, str] | None = None, has_missing: bool = False
    ) -> None:
        self.format, self.missing, self.has_missing = written, len(levels), has_missing
        self.code_of = {level: code for code, level in enumerate(levels)} | {"": self.missing}
        self.code_of |= {spelling: self.code_of[level] for spelling, level in (merges or {}).items()}
        self.empty = self.code_of[""]  # `missing`, unless the user made the empty cells a level
        self.has_missing |= self.empty != self.missing

    def of_texts(self, texts: Sequence[str], any_case: bool = False) -> list[Readings]:
        """Return the codes that fit each text: itself, or else another spelling, a missing cell or the same number."""
        found = [[self.code_of[text]] if text in self.code_of else [] for text in texts]
        unmatched = [index for index, readings in enumerate(found) if not readings]
        if not unmatched:
            return found
        rest = pa.array([texts[index] for index in unmatched], pa.string())
        case = "all" if any_case else self.format.merge_case
        by_key = self._by_key if case == self.format.merge_case else self._keyed(case)
        keys, values = spelling_keys(rest, case).to_pylist(), self.format.values(rest).tolist()
        for index, key, value in zip(unmatched, keys, values, strict=True):
            if key in by_key:
                found[index] = by_key[key]
            elif (minute := _CLOCK_ZEROS.sub("", texts[index])) in self._by_minute:
                found[index] = self._by_minute[minute]
            elif self._means_missing(texts[index]):
                found[index] = [self.empty]
            elif LONG_INTEGER.fullmatch(texts[index]):
                continue
            elif self.format.typed or self.format.kind == "date" or not _PADDED.search(texts[index]):
                found[index] = self._of_value(value) if "%" in texts[index] else self._of_bare(value)
        return found

    def of_values(self, values: Iterable[float]) -> list[Readings]:
        return [self.of_null if np.isnan(value) else self._of_bare(value) for value in values]

    @cached_property
    def of_null(self) -> Readings:
        """A frame's null is a missing cell, or a level such as NA that was taken for one."""
        levels = sorted({self.code_of[text] for text in READ_AS_NAN if text in self.code_of} - {self.empty})
        return [*levels, self.empty] if self.has_missing or not levels else levels

    def _means_missing(self, text: str) -> bool:
        if re.match(DOT_CODE, text.lower()) and (self.format.kind != "text" or "." in self.format.missing):
            return True
        if self.format.kind != "text":
            return text.lower() in MISSING_MARKERS
        return text.lower() in self.format.missing or (self.has_missing and text in READ_AS_NAN)

    def _of_bare(self, value: float) -> Readings:
        """Return the codes that fit a number without a sign. A workbook holds the level 5% as 0.05."""
        return list(dict.fromkeys([*self._of_value(value), *self._by_share.get(value, ())]))

    @cached_property
    def _by_share(self) -> dict[Hashable, Readings]:
        percents = [text for text in self.code_of if "%" in text]
        shares = np.round(self.format.values(pa.array(percents, pa.string())) / 100, 12).tolist()
        return _grouped((share, self.code_of[text]) for share, text in zip(shares, percents, strict=True))

    def _of_value(self, value: float) -> Readings:
        exact, rounded = self._by_value
        return exact.get(value) or ([] if value % 1 == 0 else rounded.get(_single(value), []))

    @cached_property
    def _spellings(self) -> pa.Array:
        return pa.array(list(self.code_of), pa.string())

    @cached_property
    def _by_key(self) -> dict[Hashable, Readings]:
        return self._keyed(self.format.merge_case)

    @cached_property
    def _by_minute(self) -> dict[Hashable, Readings]:
        """Times of day, which a workbook or a frame gives with seconds, as in 08:00:00."""
        return _grouped((_CLOCK_ZEROS.sub("", text), code) for text, code in self.code_of.items() if ":" in text)

    def _keyed(self, case: CaseMerging) -> dict[Hashable, Readings]:
        return _grouped(zip(spelling_keys(self._spellings, case).to_pylist(), self.code_of.values(), strict=True))

    @cached_property
    def _by_value(self) -> tuple[dict[Hashable, Readings], dict[Hashable, Readings]]:
        """By each level's value, as this format reads it and as pandas would; and by that value as a float32."""
        pairs = [
            (value, code)
            for values in (self.format.values(self._spellings), parse_numbers(self._spellings, ".")[0])
            for value, code in zip(values.tolist(), self.code_of.values(), strict=True)
            if not np.isnan(value)
        ]
        return _grouped(pairs), _grouped((_single(value), code) for value, code in pairs)


def _single(value: float) -> float:
    return float(np.float32(value)) if abs(value) < 1e38 else value


def _grouped(pairs: Iterable[tuple[Hashable, int]]) -> dict[Hashable, Readings]:
    groups: dict[Hashable, Readings] = defaultdict(list)
    for key, code in pairs:
        if code not in groups[key]:
            groups[key].append(code)
    return dict(groups)


def spelled_as(levels: Sequence[str], written: Format, typed: Sequence[str]) -> list[str | None]:
    """Return for each level that a user typed the one among `levels` that it means, if exactly one fits."""
    readings = KnownLevels(levels, written).of_texts(typed)
    return [levels[codes[0]] if len(codes) == 1 and codes[0] < len(levels) else None for codes in readings]
