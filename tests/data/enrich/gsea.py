"""Writes ranking.rnk, sets.gmt, gsea.tsv and precision.tsv with gseapy and scikit-learn. Run from this folder."""

import gseapy
import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

random = np.random.default_rng(1)
genes = [f"GENE{number:03}" for number in random.permutation(600)]
ranking = pd.Series(np.sort(random.normal(size=600).round(6))[::-1], genes)
ranking.to_csv("ranking.rnk", sep="\t", header=False)

sets = {}
for number, lean in enumerate(np.linspace(-0.8, 0.8, 24)):
    chances = np.exp(lean * ranking.values)
    sets[f"SET{number:02}"] = list(random.choice(genes, 15 + number // 2 * 4, replace=False, p=chances / chances.sum()))
with open("sets.gmt", "w") as file:
    file.writelines("\t".join([name, "random", *members]) + "\n" for name, members in sets.items())

results = []
for weighting, weight in [("score", 1), ("none", 0)]:
    result = gseapy.prerank(rnk=ranking, gene_sets=sets, weight=weight, permutation_num=20000, seed=1, threads=1).res2d
    result = result.rename(columns={"Term": "set", "ES": "es", "NES": "nes", "NOM p-val": "p", "Lead_genes": "edge"})
    results.append(result[["set", "es", "nes", "p", "edge"]].assign(weighting=weighting))
pd.concat(results).to_csv("gsea.tsv", sep="\t", index=False)

scores = pd.read_csv("scores.tsv", sep="\t")
areas = {name: [average_precision_score(scores.positive, scores[name])] for name in ["tied", "smooth"]}
pd.DataFrame(areas).to_csv("precision.tsv", sep="\t", index=False)
