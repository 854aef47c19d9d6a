"""Three categories of a daily price candle, with the next day's return."""

import numpy as np
import pandas as pd

_BODIES = ["0-25%", "25-50%", "50-75%", "75-100%"]
_YEARS = (2018, 2023)  # those of the study


def candle_table(prices: pd.DataFrame) -> pd.DataFrame:
    """Return a row per day, from prices with the columns Date, Open, High, Low and Close."""
    prices = prices.dropna().sort_values("Date")
    high, low, close = prices["High"], prices["Low"], prices["Close"]
    bullish = close >= prices["Open"]
    body = ((close - prices["Open"]).abs() / (high - low)).fillna(0).clip(0, 1)
    rising = bullish & bullish.shift(fill_value=False) & (high.diff() > 0) & (low.diff() > 0)
    falling = ~bullish & ~bullish.shift(fill_value=True) & (high.diff() < 0) & (low.diff() < 0)
    table = pd.DataFrame(
        {
            "date": prices["Date"],
            "bar": np.where(bullish, "bullish", "bearish"),
            "body": pd.cut(body, [0, 0.25, 0.5, 0.75, 1], labels=_BODIES, include_lowest=True).astype(str),
            "pattern": np.select([rising, falling], ["higher-high", "lower-low"], "flat"),
            "next_return": np.log(close.shift(-1) / close).round(8),
        }
    )
    return table[table["date"].dt.year.between(*_YEARS)].dropna()
