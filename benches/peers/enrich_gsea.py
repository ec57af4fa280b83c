"""Times gseapy's preranked GSEA: RANKING SETS PERMUTATIONS. Reading the files is not counted."""

import gzip
import json
import sys
import time

import gseapy
import pandas as pd

ranking = pd.read_csv(sys.argv[1], sep="\t", index_col="gene", keep_default_na=False)["score"]
with gzip.open(sys.argv[2], "rt") as file:
    sets = {cells[0]: cells[2:] for cells in (line.rstrip("\n").split("\t") for line in file)}
started = time.process_time()
result = gseapy.prerank(rnk=ranking, gene_sets=sets, permutation_num=int(sys.argv[3]), threads=1, seed=1)
print(json.dumps({"seconds": time.process_time() - started, "es": dict(zip(result.res2d.Term, result.res2d.ES))}))
