"""Seconds per patient for EGO's ten paths in scikit-learn: influence.py STUDY_FOLDER NETWORK PATIENTS TOLERANCE."""

import json
import sys
import time

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.linear_model import enet_path

MIXINGS = np.arange(1, 11) / 10
GRID = 0.001 ** (np.arange(50) / 49)
USUAL_SIZE = 300


def normalised(pattern: sparse.csr_array) -> sparse.csr_array:
    scales = sparse.diags_array(1 / np.sqrt(np.maximum(pattern.sum(1), 1)))
    return scales @ pattern @ scales


def design(network: pd.DataFrame, genes: pd.Index) -> tuple[sparse.csc_array, np.ndarray]:
    """The EGO matrix, and the place in `genes` of each of its rows."""
    ends = np.array([genes.get_indexer(network.iloc[:, side]) for side in (0, 1)])
    ends = ends[:, (ends >= 0).all(0)].astype(np.int32)
    first = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=(len(genes),) * 2)
    components = connected_components(first, directed=False)[1]
    kept = np.flatnonzero(np.bincount(components)[components] > 2)
    first = ((first + first.T) > 0)[kept][:, kept] * 1.0
    within_two = (first @ first > 0) * 1.0
    second = (within_two - first - sparse.eye_array(len(kept)) > 0) * 1.0
    return sparse.hstack([normalised(first), normalised(second)], format="csc"), kept


def changes(study: str) -> pd.DataFrame:
    """The tumours' log ratios, with the standard error in a last column."""
    expression = pd.read_csv(f"{study}/expression.tsv.gz", sep="\t", index_col=0)
    groups = pd.read_csv(f"{study}/clinical.tsv", sep="\t", index_col=0).group
    normals = expression[groups.index[groups == "normal"]]
    ratios = expression[groups.index[groups == "tumour"]].sub(normals.mean(axis=1), axis=0)
    return ratios.copy().assign(error=normals.std(axis=1) * np.sqrt(1 + 1 / normals.shape[1]))


def grid(x: sparse.csc_array, z: np.ndarray, mixing: float) -> np.ndarray:
    """The penalties up to the first with over 300 coefficients, found quickly on the likeliest columns."""
    products = np.abs(x.T @ z)
    likely = x[:, np.argsort(-products)[:1200]]
    alphas, weights = products.max() / mixing / len(z) * GRID, None
    for step, alpha in enumerate(alphas):
        weights = enet_path(likely, z, l1_ratio=mixing, alphas=[alpha], coef_init=weights)[1][:, 0]
        if np.count_nonzero(weights) > USUAL_SIZE:
            return alphas[: step + 1]
    return alphas


def violation(x: sparse.csc_array, z: np.ndarray, weights: np.ndarray, penalty: float, mixing: float) -> float:
    """How far the optimality conditions are missed, as a share of the lasso penalty."""
    pull = (x.T @ (z - x @ weights) - penalty * (1 - mixing) * weights) / (penalty * mixing)
    return np.where(weights == 0, np.abs(pull) - 1, np.abs(pull - np.sign(weights))).max()


def main(study: str, network: str, patients: str, tolerance: str) -> None:
    table = changes(study)
    x, kept = design(pd.read_csv(network, sep="\t"), table.index)
    table = table.iloc[kept]
    errors = table.pop("error")
    seconds, worst = 0.0, 0.0
    for sample in np.random.default_rng(1).choice(table.columns, int(patients), replace=False):
        z = (table[sample] / (errors + errors.median())).to_numpy()
        for mixing in MIXINGS:
            alphas = grid(x, z, mixing)
            started = time.process_time()
            path = enet_path(x, z, l1_ratio=mixing, alphas=alphas, tol=float(tolerance))[1]
            seconds += time.process_time() - started
            worst = max(worst, violation(x, z, path[:, -1], alphas[-1] * len(z), mixing))
    print(json.dumps({"seconds": seconds / int(patients), "violation": worst}))


if __name__ == "__main__":
    main(*sys.argv[1:])
