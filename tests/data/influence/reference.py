"""Writes a small study, its network, and scikit-learn's elastic-net paths for it. Run it in this folder."""

import numpy as np
import pandas as pd
from sklearn.linear_model import enet_path

GENES, CASES, CONTROLS = 120, 2, 6
STEPS = [3, 8, 14]

random = np.random.default_rng(7)
names = [f"G{gene:03}" for gene in range(GENES)]
first = np.zeros((GENES, GENES))
for gene in range(1, GENES):
    degrees = first.sum(1)[:gene] + 1
    for other in random.choice(gene, random.integers(1, 4), p=degrees / degrees.sum()):
        first[gene, other] = first[other, gene] = 1
second = ((first @ first > 0) & (first == 0) & ~np.eye(GENES, dtype=bool)) * 1.0
ego = np.hstack([m / np.sqrt(np.maximum(np.outer(m.sum(1), m.sum(1)), 1)) for m in (first, second)])

values = 8 + random.normal(size=(GENES, CASES + CONTROLS)) * random.uniform(0.2, 0.6, (GENES, 1))
for case in range(CASES):
    values[:, case] += ego[:, random.choice(2 * GENES, 6)] @ random.choice([-8, 8], 6)
samples = [f"T{case}" for case in range(CASES)] + [f"N{control}" for control in range(CONTROLS)]
values = values.round(3)
pd.DataFrame(values, pd.Index(names, name="gene"), samples).to_csv("expression.tsv", sep="\t")
groups = {"sample": samples, "group": ["tumour"] * CASES + ["normal"] * CONTROLS}
pd.DataFrame(groups).to_csv("clinical.tsv", sep="\t", index=False)
edges = [(names[a], names[b]) for a, b in zip(*np.nonzero(np.triu(first)))]
pd.DataFrame(edges, columns=["gene_a", "gene_b"]).to_csv("network.tsv", sep="\t", index=False)

errors = values[:, CASES:].std(1, ddof=1) * np.sqrt(1 + 1 / CONTROLS)
changes = (values[:, :CASES] - values[:, CASES:].mean(1, keepdims=True)) / (errors + np.median(errors))[:, None]
pd.DataFrame(changes, columns=samples[:CASES]).to_csv("changes.tsv", sep="\t", index=False, float_format="%.7g")


def path(x: np.ndarray, z: np.ndarray, mixing: float) -> np.ndarray:
    """Steps by columns, with equal columns sharing their weight equally."""
    alphas = np.abs(x.T @ z).max() / mixing / GENES * 0.001 ** (np.arange(30) / 49)
    weights = enet_path(x, z, l1_ratio=mixing, alphas=alphas, tol=1e-12, max_iter=100_000)[1].T
    twins = np.unique(x, axis=1, return_inverse=True)[1]
    weights = np.array([(np.bincount(twins, step) / np.bincount(twins))[twins] for step in weights])
    return np.where(np.abs(weights) > 1e-9, weights, 0)


def rescaled(z: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The BIC and the influences of one step."""
    fitted = ego @ weights
    factor = z @ fitted / (fitted @ fitted) if weights.any() else 1
    size = np.unique(ego[:, weights != 0], axis=1).shape[1]
    bic = GENES * np.log(np.sum((z - factor * fitted) ** 2)) + size * np.log(GENES)
    return (bic if size <= GENES / 2 else np.inf), factor * weights


rows, chosen = [], []
for sample, z in zip(samples, changes.T):
    for design, x in {"ego": ego, "fd": ego[:, :GENES], "standardised": ego / np.linalg.norm(ego, axis=0)}.items():
        for mixing in (1, 0.5, 0.1):
            weights = path(x, z, mixing)
            for step in STEPS[: 1 + (mixing > 0.1) + (mixing > 0.5)]:
                rows += [(sample, design, mixing, step, at, weights[step, at]) for at in np.flatnonzero(weights[step])]
    models = [rescaled(z, step) for mixing in np.arange(10, 0, -1) / 10 for step in path(ego, z, mixing)]
    best = min(models, key=lambda model: model[0])[1].reshape(2, GENES).T
    chosen += [(sample, names[gene], *best[gene]) for gene in np.flatnonzero(best.any(1))]
for name, table, columns in [
    ("paths.tsv", rows, ["sample", "design", "mixing", "step", "column", "weight"]),
    ("chosen.tsv", chosen, ["sample", "gene", "first", "second"]),
]:
    pd.DataFrame(table, columns=columns).to_csv(name, sep="\t", index=False, float_format="%.7g")
