"""Milliseconds per gene for DISCERN's two lasso fits: lasso.py STUDY_FOLDER REGULATORS INPUTS_FOR_GLMNET."""

import json
import sys
import time
import warnings
from collections.abc import Callable

import adelie
import celer
import numpy as np
import pandas as pd
from sklearn.linear_model import lasso_path

GENES = 100
LAMBDAS = {"tumour": 0.04, "normal": 0.12}


def milliseconds_each(fit: Callable[[int], object]) -> float:
    fit(0)
    started = time.process_time()
    for gene in range(GENES):
        fit(gene)
    return 1000 * (time.process_time() - started) / GENES


def time_peers(x: np.ndarray, targets: np.ndarray, penalty: float) -> dict[str, float]:
    """Each peer runs at its default tolerance. scikit-learn gets its Gram matrix and products for free."""
    x32, targets32 = np.asfortranarray(x, np.float32), targets.astype(np.float32)
    gram, products = np.ascontiguousarray(x32.T @ x32), targets32 @ x32
    fits = {
        "scikit-learn": lambda gene: lasso_path(
            x32, targets32[gene], alphas=[penalty], precompute=gram, Xy=products[gene], check_input=False
        ),
        "celer": lambda gene: celer.Lasso(penalty, fit_intercept=False).fit(x, targets[gene]),
        "adelie": lambda gene: adelie.grpnet(
            x, adelie.glm.gaussian(targets[gene]), lmda_path=[penalty], intercept=False, progress_bar=False
        ),
    }
    return {name: milliseconds_each(fit) for name, fit in fits.items()}


def main(study: str, regulator_file: str, scratch: str) -> None:
    warnings.simplefilter("ignore")
    expression = pd.read_csv(f"{study}/expression.tsv.gz", sep="\t", index_col=0)
    clinical = pd.read_csv(f"{study}/clinical.tsv", sep="\t", index_col=0)
    is_regulator = expression.index.isin(pd.read_csv(regulator_file, sep="\t").symbol)
    times = {}
    for group, penalty in LAMBDAS.items():
        values = expression[clinical.index[clinical.group == group]].to_numpy()
        values = (values - values.mean(1, keepdims=True)) / values.std(1, keepdims=True)
        targets = np.random.default_rng(1).permutation(values[~is_regulator])[:GENES]
        np.vstack([targets, values[is_regulator]]).tofile(f"{scratch}/{group}")
        times[group] = time_peers(np.asfortranarray(values[is_regulator].T), np.ascontiguousarray(targets), penalty)
    print(json.dumps(times))


main(*sys.argv[1:])
