"""Stores decoupler's activities for two samples of the bladder example. Run it in this folder."""

import decoupler
import pandas

DATA = "../../../data"
matrix = pandas.read_csv(f"{DATA}/examples/bladder-gse3167/expression.tsv.gz", sep="\t", index_col=0).T.iloc[:2]
scores = []
for name in ["regulons_collectri", "pathways_progeny"]:
    net = pandas.read_csv(f"{DATA}/resources/{name}.tsv.gz", sep="\t", names=["source", "target", "weight"], header=0)
    scores.append(decoupler.mt.ulm(matrix, net[net.weight != 0], tmin=5)[0].T)
pandas.concat(scores).round(6).to_csv("decoupler.tsv.gz", sep="\t", index_label="name")
