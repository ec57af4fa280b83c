"""Times LNS and the D-score in blocked NumPy: EXPRESSION CLINICAL. Reading the files is not counted.

It is given every saving that Oncowire has: 32-bit numbers, each pair of genes once, and blocks that fit the cache.
"""

import json
import sys
import time

import numpy as np
import pandas as pd

BLOCK = 256
expression = pd.read_csv(sys.argv[1], sep="\t", index_col=0, keep_default_na=False)
group = pd.read_csv(sys.argv[2], sep="\t", index_col=0)["group"][expression.columns].values
started = time.process_time()

count, conditions = len(expression), []
for name in ["tumour", "normal"]:
    values = expression.values[:, group == name]
    values = values - values.mean(1, keepdims=True)
    values = np.ascontiguousarray(values / np.linalg.norm(values, axis=1, keepdims=True), dtype=np.float32)
    pairs = count * (count - 1)
    mean = (np.square(values.sum(0, dtype=float)).sum() - count) / pairs
    sd = np.sqrt((np.square(values.T @ values, dtype=float).sum() - count) / pairs - mean**2)
    conditions.append((values, np.float32(mean), np.float32(sd)))
(case, case_mean, case_sd), (control, control_mean, control_sd) = conditions
shift = case_mean / case_sd - control_mean / control_sd

sums, ones, limit = np.zeros((6, count)), np.ones(BLOCK, np.float32), np.float32(1 - 1e-7)
for first in range(0, count, BLOCK):
    for second in range(first, count, BLOCK):
        rows, columns = slice(first, first + BLOCK), slice(second, second + BLOCK)
        r, s = case[rows] @ case[columns].T, control[rows] @ control[columns].T
        distance = np.abs(r * (1 / case_sd) - s * (1 / control_sd) - shift)
        if first == second:
            for block in (r, s, distance):
                np.fill_diagonal(block, 0)
        # On most processors NumPy vectorises log, and not arctanh. The factor of 2 cancels in the correlation.
        a, b = (np.log((1 + block) / (1 - block)) for block in (r.clip(-limit, limit), s.clip(-limit, limit)))
        for total, term in zip(sums, (a, b, a * a, b * b, a * b, distance)):
            total[rows] += term @ ones[: term.shape[1]]
            if first != second:
                total[columns] += ones[: term.shape[0]] @ term
a, b, aa, bb, ab, distance = sums
lns = (ab - a * b / (count - 1)) / np.sqrt((aa - a * a / (count - 1)) * (bb - b * b / (count - 1)))
scores = dict(zip(expression.index, zip(lns, distance)))
print(json.dumps({"seconds": time.process_time() - started, "scores": scores}))
