"""Writes the made-up study of read counts from which the stored results of a release are computed."""

import gzip

import numpy as np

random = np.random.default_rng(1)
tumours, normals, regulator_count, gene_count = 90, 30, 20, 120
sample_count = tumours + normals
samples = [f"CASE-{number:03}" for number in range(sample_count)]
regulators = [f"REG{number:02}" for number in range(regulator_count)]
genes = regulators + [f"GENE{number:03}" for number in range(regulator_count, gene_count)]

logs = random.normal(size=(gene_count, sample_count))
for gene in range(regulator_count, gene_count):
    logs[gene] = 0.6 * logs[gene] + logs[gene % 5]
means = np.exp(random.uniform(0, 6, size=(gene_count, 1)) + 0.5 * logs)
counts = random.poisson(means * random.uniform(0.5, 2, size=sample_count))
with gzip.GzipFile("counts.tsv.gz", "wb", mtime=0) as file:
    rows = [["gene", *samples]] + [[gene, *map(str, row)] for gene, row in zip(genes, counts)]
    file.write("".join("\t".join(row) + "\n" for row in rows).encode())

deaths = random.exponential(40 * np.exp(-0.6 * logs[0]))
contacts = random.uniform(10, 90, size=sample_count)
with open("clinical.tsv", "w") as file:
    file.write("sample\tgroup\tsite\tage\tos_months\tos_event\n")
    for at, sample in enumerate(samples):
        group = "tumour" if at < tumours else "normal"
        site = "north" if at % 3 else "south"
        time = min(deaths[at], contacts[at])
        file.write(f"{sample}\t{group}\t{site}\t{random.integers(40, 85)}\t{time:.1f}\t{int(deaths[at] < contacts[at])}\n")

with open("regulators.txt", "w") as file:
    file.write("".join(f"{gene}\n" for gene in regulators))
