"""Times IDEA's mutual information in NumPy, on random pairs of ranks. Usage: idea.py SAMPLES

Prints microseconds per value for the formula as it is defined, and for its low-rank form.
"""

import json
import math
import sys
import time

import numpy as np

m = int(sys.argv[1])
h = 0.364119 * m**-0.151931
u = np.linspace(0, 1, m)
cdf = np.vectorize(lambda z: 0.5 * math.erfc(-z / math.sqrt(2)))
weights = 1 / (cdf((1 - u) / h) - cdf(-u / h))
bell = np.exp(-((u[:, None] - u) ** 2) / (2 * h * h))
table = (bell * weights).astype(np.float32)
constant = math.log(m) - 2 * np.log((bell * weights).sum(axis=1)).mean()
values, vectors = np.linalg.eigh(bell)
features = (vectors[:, -12:] * np.sqrt(values[-12:])).astype(np.float32)
weighted = features * weights[:, None].astype(np.float32)


def information(densities):
    return np.maximum(0, constant + np.log(densities).mean(axis=-1))


# Each row of `partners` holds the second gene's ranks in the order of the first's, which spares one gather.
def indexed(partners):
    return information(np.einsum("lk,elk->el", table, table[partners[:, :, None], partners[:, None, :]]))


def taken(partners):
    return information(np.array([np.einsum("lk,lk->l", table, table.take(b, 0).take(b, 1)) for b in partners]))


def low_rank(partners):
    sums = weighted.T @ weighted.take(partners, 0)
    return information(np.einsum("elr,elr->el", features @ sums, features.take(partners, 0)))


def best(method, partners):
    times = []
    for batch in (8, 32, 128):
        started = time.process_time()
        for start in range(0, len(partners), batch):
            method(partners[start : start + batch])
        times.append(time.process_time() - started)
    return 1e6 * min(times) / len(partners)


partners = np.random.default_rng(1).random((4096, m)).argsort(axis=1)
for method in (taken, low_rank):
    assert np.allclose(indexed(partners[:50]), method(partners[:50]), atol=1e-5)
print(json.dumps({"formula": min(best(indexed, partners), best(taken, partners)), "lowRank": best(low_rank, partners)}))
