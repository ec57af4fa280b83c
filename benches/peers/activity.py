"""CPU seconds of decoupler's univariate linear model, as JSON: activity.py EXPRESSION NETWORK..."""

import json
import sys
import time

import decoupler
import pandas

matrix = pandas.read_csv(sys.argv[1], sep="\t", index_col=0).T
tables = [pandas.read_csv(path, sep="\t", names=["source", "target", "weight"], header=0) for path in sys.argv[2:]]
networks = [table[table.weight != 0] for table in tables]
# The first call loads and compiles code.
decoupler.mt.ulm(matrix.iloc[:3], networks[-1], tmin=5)
started = time.process_time()
for network in networks:
    decoupler.mt.ulm(matrix, network, tmin=5)
print(json.dumps({"seconds": time.process_time() - started}))
