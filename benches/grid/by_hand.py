"""A doubly robust mean with its sandwich error, written for speed in polars and numpy.

Usage: python3 by_hand.py FILE, where FILE has numeric covariates and a partly missing y.
Prints the estimate and its standard error.
"""

import sys

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def fitted_chances(x: Floats, seen: Floats) -> tuple[Floats, Floats]:
    """Each row's chance of being seen by logistic regression, and the information."""
    coefficients = np.zeros(x.shape[1])
    while True:
        chance = 1 / (1 + np.exp(-(x @ coefficients)))
        information = (x.T * (chance * (1 - chance))) @ x
        step = np.linalg.solve(information, x.T @ (seen - chance))
        if np.abs(step).max() < 1e-9:
            return chance, information
        coefficients += step


def doubly_robust(x: Floats, y: Floats) -> tuple[float, float]:
    """The augmented inverse probability weighted mean of y, which is NaN where missing."""
    seen = np.isfinite(y).astype(np.float64)
    y = np.nan_to_num(y)
    chance, information = fitted_chances(x, seen)
    products = (x.T * seen) @ x
    predicted = x @ np.linalg.solve(products, x.T @ y)
    residual = seen * (y - predicted)
    terms = predicted + residual / chance
    by_response = np.linalg.solve(information, x.T @ (residual * (1 - 1 / chance)))
    by_outcome = np.linalg.solve(products, x.T @ (1 - seen / chance))
    influence = terms - terms.mean() + (seen - chance) * (x @ by_response) + residual * (x @ by_outcome)
    return float(terms.mean()), float(np.sqrt(influence @ influence)) / len(y)


def main() -> None:
    data = pl.read_csv(sys.argv[1], null_values="NA")
    x = data.select(pl.lit(1.0), pl.exclude("y")).to_numpy()
    print(*doubly_robust(x, data["y"].to_numpy()))


if __name__ == "__main__":
    main()
