"""One row's encoding, written out with its numbers.

An account is a list of lines. Its last line ends in arithmetic that gives the row's first values, and the tests
evaluate it, along with every equation on the way.
"""

from encoders.lessons.arithmetic import ranks, statistics, vectors
from encoders.lessons.arithmetic.row import Row
from encoders.lessons.toy import Example

ACCOUNTS = ranks.ACCOUNTS | statistics.ACCOUNTS | vectors.ACCOUNTS


def worked(example: Example, row: int) -> list[str]:
    if not example.book.width:
        return ["These levels give it nothing to tell apart, so it makes no column."]
    chosen = Row(example, row)
    return [*ACCOUNTS[example.book.encoder](chosen), f"x = {chosen.result}"]
