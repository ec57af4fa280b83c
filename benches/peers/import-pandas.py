"""Times pandas.read_csv on a matrix. Prints the seconds of each of three reads."""

import json
import sys
import time

import pandas

seconds = []
for _ in range(3):
    started = time.perf_counter()
    pandas.read_csv(sys.argv[1], sep="\t", index_col=0)
    seconds.append(time.perf_counter() - started)
print(json.dumps(seconds))
