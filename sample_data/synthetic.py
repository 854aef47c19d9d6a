"""Seeded, synthetic look-alikes of three tables that cannot ship with the project. No row is real."""

import numpy as np
import pandas as pd
from scipy.special import expit

from encoders.lessons.candles import candle_table


def loans(rows: int = 20_000, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    grade = random.choice(7, rows, p=[0.32, 0.31, 0.2, 0.11, 0.04, 0.014, 0.006])
    home = random.choice(4, rows, p=[0.5, 0.41, 0.08, 0.01])
    intent = random.choice(6, rows, p=[0.2, 0.19, 0.18, 0.17, 0.15, 0.11])
    age = 21 + random.gamma(1.6, 4.2, rows).astype(int)
    income = random.lognormal(10.9, 0.55, rows).round(-2)
    amount = np.clip(income * random.beta(2, 9, rows), 500, 35_000).round(-2)
    burden = amount / income
    risk = -3.9 + 8 * burden + np.array([0, 0.3, 0.6, 2.5, 2.8, 3.1, 4.5])[grade]
    risk += np.array([0.5, -0.3, -1.7, 0.4])[home] + np.array([-0.5, 0.3, -0.7, -0.2, 0.4, 0.5])[intent]
    risk += 1.8 * ((grade >= 3) & np.isin(intent, (1, 4)))  # an interaction, for the mix search to find

    def with_gaps(values: np.ndarray, share: float) -> np.ndarray:
        return np.where(random.random(rows) < share, np.nan, values)

    return pd.DataFrame(
        {
            "person_age": age,
            "person_income": income.astype(int),
            "person_home_ownership": np.array(["RENT", "MORTGAGE", "OWN", "OTHER"])[home],
            "person_emp_length": with_gaps(np.minimum(random.poisson(4.5, rows), age - 16), 0.03),
            "loan_intent": np.array(
                ["EDUCATION", "MEDICAL", "VENTURE", "PERSONAL", "DEBTCONSOLIDATION", "HOMEIMPROVEMENT"]
            )[intent],
            "loan_grade": np.array(list("ABCDEFG"))[grade],
            "loan_amnt": amount.astype(int),
            "loan_int_rate": with_gaps((7.5 + 2.4 * grade + random.normal(0, 1.6, rows)).clip(5).round(2), 0.09),
            "loan_status": (random.random(rows) < expit(risk)).astype(int),
            "loan_percent_income": burden.round(2),
            "cb_person_default_on_file": np.where((grade >= 2) & (random.random(rows) < 0.5), "Y", "N"),
            "cb_person_cred_hist_length": 2 + random.binomial(age - 20, 0.5),
        }
    )


def clicks(rows: int = 40_000, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)

    def popular(levels: int, skew: float) -> np.ndarray:
        shares = 1 / np.arange(1, levels + 1) ** skew
        return random.choice(levels, rows, p=shares / shares.sum())

    def disguised(codes: np.ndarray) -> np.ndarray:
        return random.permutation(codes.max() + 1)[codes] + 1

    ip, app, device, system = popular(12_000, 0.7), popular(120, 1.2), popular(60, 2.5), popular(80, 1.3)
    channel = (app * 7 + popular(12, 1.0)) % 150
    chance = -5.3 + random.normal(0, 1.6, 120)[app] + 0.5 * np.log1p(app) + random.normal(0, 0.6, 150)[channel]
    chance += random.normal(0, 0.5, 60)[device] - 1.5 * (ip < 150)  # the busiest addresses are click farms
    minutes = np.sort(random.integers(0, 3 * 24 * 60, rows))
    return pd.DataFrame(
        {
            **{
                name: disguised(codes)
                for name, codes in zip(
                    ("ip", "app", "device", "os", "channel"), (ip, app, device, system, channel), strict=True
                )
            },
            "click_time": pd.Timestamp("2024-03-04") + pd.to_timedelta(minutes, unit="min"),
            "is_attributed": (random.random(rows) < expit(chance - 0.8)).astype(int),
        }
    )


def random_walk(seed: int = 0) -> pd.DataFrame:
    """Return daily prices, in which no day says anything about the next."""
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


def candles() -> pd.DataFrame:
    return candle_table(random_walk())
