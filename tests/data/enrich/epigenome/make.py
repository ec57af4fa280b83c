"""Writes a small genome's files, and what bedtools makes of them (expected.tsv). Run from this folder.

Motif sites come from scoring every window, against a cutoff found by scoring every possible word.
"""

import gzip
import itertools
import subprocess
import tempfile

import numpy as np

random = np.random.default_rng(1)
LENGTH, CHROMOSOMES, LINES, P = 150_000, ["chr1", "chr2", "chrX"], ["case", "control"], 1e-4
scratch = tempfile.TemporaryDirectory()


def write(path, rows):
    with open(path, "w") as file:
        file.writelines("\t".join(map(str, row)) + "\n" for row in rows)
    return path


def temporary(name, rows):
    return write(f"{scratch.name}/{name}.bed", rows)


def bedtools(*arguments):
    output = subprocess.run(["bedtools", *map(str, arguments)], check=True, capture_output=True, text=True).stdout
    return [line.split("\t") for line in output.splitlines()]


def intervals(count, widths):
    starts = random.integers(0, LENGTH - widths[1], count)
    return [(random.choice(CHROMOSOMES), start, start + random.integers(*widths)) for start in starts]


genes = [(f"LOCUS{n:02}", c, s + 1, random.choice(["+", "-"])) for n, (c, s, _) in enumerate(intervals(60, (1, 200)))]
write("starts.tsv", [("gene", "chrom", "tss", "strand"), *genes])
write("ranking.rnk", [(gene[0], round(random.normal(), 4)) for gene in genes])
starts = temporary("starts", [(c, tss - 1, tss, gene, 0, strand) for gene, c, tss, strand in genes])
for line in LINES:
    # Some peaks just reach a promoter or a gene's 5 kb, and some just miss.
    edges = []
    for _, c, tss, _ in genes[::2]:
        upstream, downstream = tss - 1 - 150 + random.integers(2), tss + 150 - random.integers(2)
        edges += [[(c, max(upstream - 30, 0), max(upstream, 1)), (c, downstream, downstream + 30)][random.integers(2)]]
    write(f"{line}-open.bed", intervals(400, (20, 500)) + edges)
    write(f"{line}-h3k27ac.bed", intervals(60, (500, 4000)))
    centres = [(c, tss - 1 + random.choice([-5001, -5000, 5000, 5001])) for _, c, tss, _ in genes[::5]]
    write(f"CHIP_{line}.bed", intervals(15, (50, 400)) + [(c, at - 50, at + 51) for c, at in centres if 50 < at < LENGTH - 51])

# Only the peaks' surroundings are known, which keeps the file small.
genome = {c: np.full(LENGTH, 4) for c in CHROMOSOMES}
for line in LINES:
    for c, start, end in (row.split() for row in open(f"{line}-open.bed")):
        part = genome[c][max(int(start) - 15, 0) : int(end) + 15]
        part[:] = random.choice(5, len(part), p=[0.2495] * 4 + [0.002])
with gzip.GzipFile("genome.fa.gz", "wb", mtime=0) as file:
    for c, bases in genome.items():
        letters = "".join("ACGTN"[base] for base in bases)
        letters = letters.lower() if c == "chr2" else letters
        file.write(f">{c[3:]} dna\n".encode() + "".join(letters[at : at + 60] + "\n" for at in range(0, LENGTH, 60)).encode())

motifs = {f"MOTIF{n}": (random.dirichlet([0.3] * 4, n) * 60).round() for n in range(7, 12)}
with open("motifs.jaspar", "w") as file:
    for name, counts in motifs.items():
        file.write(f">ID.1 {name}\n")
        file.writelines(f"{b} [ {' '.join(f'{x:.0f}' for x in row)} ]\n" for b, row in zip("ACGT", counts.T))


def sites(counts):
    weights = np.log2((counts + 0.025) / (counts.sum(1, keepdims=True) + 0.1) / 0.25)
    levels = np.round((weights - weights.min()) * 1000 / np.ptp(weights))
    every_word = np.zeros(1)
    for position in levels:
        every_word = (every_word[:, None] + position).ravel()
    best_failing = np.sort(every_word)[::-1][int(P * len(every_word))]
    for c, strand in itertools.product(CHROMOSOMES, [levels, levels[::-1, ::-1]]):
        table = np.hstack([strand, np.full((len(strand), 1), -np.inf)])
        windows = np.lib.stride_tricks.sliding_window_view(genome[c], len(strand))
        for start in np.flatnonzero(table[np.arange(len(strand)), windows].sum(1) > best_failing):
            yield c, start, start + len(strand)


def bound(active, line, rule):
    centres = temporary("centres", [(c, (int(s) + int(e)) // 2, (int(s) + int(e)) // 2 + 1) for c, s, e, *_ in active])
    if rule == "h3k27ac":
        centres = temporary("marked", bedtools("intersect", "-u", "-a", centres, "-b", f"{line}-h3k27ac.bed"))
    return {row[3] for row in bedtools("window", "-u", "-w", 15000 if rule == "h3k27ac" else 5000, "-a", starts, "-b", centres)}


rows = [("rule", "what", "differential", "shared")]
sizes = temporary("sizes", [(c, LENGTH) for c in CHROMOSOMES])
windows = {"upstream": ["flank", "-s", "-l", 150, "-r", 0], "around": ["slop", "-b", 150]}
found = {}
for rule, command in windows.items():
    promoters = temporary("promoters", bedtools(*command, "-i", starts, "-g", sizes))
    found[rule, "promoter"] = [{row[3] for row in bedtools("intersect", "-u", "-a", promoters, "-b", f"{line}-open.bed")} for line in LINES]
for rule in ["h3k27ac", "5kb"]:
    found[rule, "CHIP"] = [bound([row.split() for row in open(f"CHIP_{line}.bed")], line, rule) for line in LINES]
    for name, counts in motifs.items():
        path = temporary("sites", sites(counts))
        found[rule, name] = [bound(bedtools("intersect", "-u", "-a", path, "-b", f"{line}-open.bed"), line, rule) for line in LINES]
write("expected.tsv", rows + [(*key, ",".join(sorted(a ^ b)), ",".join(sorted(a & b))) for key, (a, b) in found.items()])
