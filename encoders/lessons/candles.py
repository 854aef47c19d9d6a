"""Three categories of a daily price candle, with the next day's return."""

import numpy as np
import pandas as pd

_BODIES = ["0-25%", "25-50%", "50-75%", "75-100%"]


def candle_table(prices: pd.DataFrame, first_year: int = 2018, last_year: int = 2023) -> pd.DataFrame:
    """`prices` has the columns Date, Open, High, Low and Close."""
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
    return table[table["date"].dt.year.between(first_year, last_year)].dropna()


def random_walk(seed: int = 0) -> pd.DataFrame:
    """Synthetic daily prices, in which no day says anything about the next."""
    random, days = np.random.default_rng(seed), pd.date_range("2018-01-01", "2023-12-31")
    path = 10_000 * np.exp(np.cumsum(0.005 * random.standard_t(4, (len(days), 24)))).reshape(-1, 24)
    path = np.column_stack([np.append(10_000, path[:-1, -1]), path]).round(2)
    return pd.DataFrame(
        {
            "Date": days,
            "Open": path[:, 0],
            "High": path.max(axis=1),
            "Low": path.min(axis=1),
            "Close": path[:, -1],
        }
    )
