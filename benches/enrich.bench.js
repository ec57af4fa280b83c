import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../scripts/setup.js";
import * as app from "../tests/browser/app.js";
import { figure, peer, timeRun, withPage, withScratch } from "./harness.js";

const RIVALS = "DISCERN's rivals";
/** gseapy's time grows in step with the permutations, and its default of 1,000 takes minutes. */
const PEER_PERMUTATIONS = 100;

function columns(text) {
  const [header, ...rows] = text
    .trim()
    .split("\n")
    .map((line) => line.split("\t"));
  return rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])));
}

const largest = (values) => values.reduce((a, b) => Math.max(a, Math.abs(b)), 0);

/** Ticks exactly these scores in the rivals' form, and runs it on one worker. */
async function timeRivals(page, scores, settings = {}) {
  await app.ask(page, RIVALS);
  const picker = page.locator(".picker", { hasText: "PLSNet" });
  await picker.evaluate((details) => (details.open = true));
  const box = (name) => picker.getByRole("checkbox", { name: new RegExp(`^${name}( |$)`) });
  for (const name of new Set([...scores, "DISCERN", "D0", "LNS", "D-score", "ANOVA", "PLSNet"])) {
    await box(name).setChecked(scores.includes(name));
    await app.settle(page);
  }
  await picker.evaluate((details) => (details.open = false));
  return timeRun(page, RIVALS, { "Add the Cox screen": false, Workers: "1", ...settings });
}

async function correlations(page) {
  const ours = await timeRivals(page, ["LNS", "D-score"]);
  const numpy = peer("enrich_correlations.py", ...app.studyFiles("tcga-luad"));
  const genes = columns(await app.resultFile(page, "genes.tsv"));
  const errors = genes.flatMap(({ gene, lns, d_score }) => [
    lns - numpy.scores[gene][0],
    d_score / numpy.scores[gene][1] - 1,
  ]);
  return [
    figure("LNS and D-score, blocked NumPy", numpy.seconds, "s"),
    figure("LNS and D-score, one worker", ours.compute, "s"),
    figure("against NumPy", numpy.seconds / ours.compute, "times", { atLeast: 1.5 }),
    figure("largest difference from NumPy", largest(errors), "", { atMost: 1e-3 }),
    figure("memory per worker (a genes-by-genes matrix takes 759 MB)", ours.megabytes, "MB", { atMost: 300 }),
  ];
}

/** Of the open result's ranking, on the 7,658 Gene Ontology processes. */
async function gsea(page, scratch) {
  writeFileSync(join(scratch, "genes.tsv"), await app.resultFile(page, "genes.tsv"));
  const gseapy = peer(
    "enrich_gsea.py",
    join(scratch, "genes.tsv"),
    join(ROOT, "data/resources/sets_go_bp.gmt.gz"),
    PEER_PERMUTATIONS,
  );
  const same = await timeRun(page, "GSEA", {
    "Gene sets": "go-bp",
    // gseapy always weights by the scores. By default we use only the order of scores that have one sign.
    Weighting: "score",
    Permutations: `${PEER_PERMUTATIONS}`,
    Workers: "1",
  });
  const errors = columns(await app.resultFile(page, "gene-sets.tsv")).map(({ set, es }) => es - gseapy.es[set]);
  const usual = await timeRun(page, "GSEA", { "Gene sets": "go-bp", Permutations: "10000", Workers: "1" });
  return [
    figure(`GSEA, ${PEER_PERMUTATIONS} permutations, gseapy`, gseapy.seconds, "s"),
    figure("the same, one worker, from Run to the drawn result", same.total, "s"),
    figure("against gseapy", gseapy.seconds / same.total, "times", { atLeast: 1 }),
    figure("largest difference in enrichment score", largest(errors), "", { atMost: 1e-3 }),
    figure("GSEA, 10,000 permutations, one worker", usual.total, "s"),
  ];
}

/** The paper's Figure 2B. PLSNet's time is scaled up from 20 permutations to its 1,000. */
async function againstPlsnet(page) {
  const rows = [];
  for (const genes of ["200", "800"]) {
    const settings = { "Most variable genes": genes, Permutations: "20" };
    const discern = await timeRivals(page, ["DISCERN"], settings);
    const plsnet = (await timeRivals(page, ["PLSNet"], settings)).compute * (1001 / 21);
    rows.push(figure(`PLSNet's time over DISCERN's, ${genes} genes`, plsnet / discern.compute, "times"));
  }
  return rows;
}

export default function () {
  return withPage(async (page) => {
    await app.openFiles(page, app.studyFiles("tcga-luad"));
    return [
      ...(await correlations(page)),
      ...(await withScratch((scratch) => gsea(page, scratch))),
      ...(await againstPlsnet(page)),
    ];
  });
}
