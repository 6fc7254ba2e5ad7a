"""Three simple gates, for comparison. They see three samples a row on each side."""

import numpy as np
from scipy import stats

from evalkit.gate.evidence import Outcome, SuiteEvidence

NAMES = ("Any row's rate fell", "Mean fell 5 points", "Paired t-test")


def pass_rates(rows: list[list[Outcome]]) -> np.ndarray:
    return (
        np.array([outcome.status == "passed" for row in rows for outcome in row[:3]]).reshape(-1, 3).mean(1)
    )


def blocks(suite: SuiteEvidence) -> tuple[bool, bool, bool]:
    rows = suite.rows.values()
    change = pass_rates([row.current for row in rows]) - pass_rates([row.baseline or [] for row in rows])
    mean, error = change.mean(), change.std(ddof=1) / len(change) ** 0.5
    significant = mean < 0 and (error == 0 or stats.t.cdf(mean / error, len(change) - 1) < 0.05)
    return bool((change < 0).any()), bool(mean < -0.05 + 1e-9), bool(significant)
