import { join } from "node:path";
import { ROOT } from "../scripts/setup.js";
import { DATA, openFiles, resultFile, textFile } from "../tests/browser/app.js";
import { figure, peer, timeRun, withPage } from "./harness.js";

const NULL_DRAWS = 320_000;
const RANDOM_PHENOTYPES = 20;
const LEUKAEMIA = [
  ...["expression.tsv.gz", "clinical.tsv"].map((file) => join(ROOT, "data/examples/all-chiaretti", file)),
  join(DATA, "networks/network_bcell_interactome.tsv.gz"),
];

/** A first run, with the microseconds that each value of mutual information took, all overheads included. */
function timeIdea(files, settings) {
  return withPage(async (page) => {
    await openFiles(page, files);
    const times = await timeRun(page, "IDEA", settings);
    const [header, ...rows] = (await resultFile(page, "genes.tsv")).trim().split("\n");
    const column = header.split("\t").indexOf("edges");
    const edges = rows.reduce((sum, row) => sum + Number(row.split("\t")[column]), 0) / 2;
    const passes = 2 + Number(settings["Random phenotypes"] ?? RANDOM_PHENOTYPES);
    return { ...times, microseconds: (1e6 * times.compute) / (NULL_DRAWS + passes * edges) };
  });
}

/** Noise in 200 genes, with 20 samples in the phenotype and 3,600 edges. */
function noiseStudy(count) {
  const range = (length) => Array.from({ length }, (_, index) => index);
  const line = (name, cell) => [name, ...range(count).map(cell)].join("\t");
  const genes = range(200).map((gene) => line(`GENE${gene}`, () => (6 + 4 * Math.random()).toFixed(4)));
  const samples = range(count).map((sample) => `S${sample}\t${sample < 20 ? "lesion" : "rest"}`);
  const edges = range(180).flatMap((gene) => range(20).map((step) => `GENE${gene} pp GENE${gene + step + 1}`));
  return [
    textFile("expression.tsv", [line("gene", (sample) => `S${sample}`), ...genes].join("\n")),
    textFile("clinical.tsv", ["sample\tphenotype", ...samples].join("\n")),
    textFile("network.sif", edges.join("\n")),
  ];
}

export default async function () {
  const leukaemia = (settings) => timeIdea(LEUKAEMIA, { Phenotype: "B-E2A-PBX1", ...settings });
  const noise = (count) => timeIdea(noiseStudy(count), { Phenotype: "lesion", "Random phenotypes": "0", Workers: "1" });
  // Nearly all values are of the 123 samples outside the phenotype.
  const numpy = peer("idea.py", 123);
  const one = await leukaemia({ Workers: "1" });
  const two = await leukaemia({ Workers: "2" });
  const bare = await leukaemia({ Workers: "2", "Random phenotypes": "0" });
  const [small, large] = [await noise(300), await noise(1200)];
  return [
    figure("NumPy, the formula, without ranking", numpy.formula, "µs/value"),
    figure("NumPy, its low-rank form, without ranking", numpy.lowRank, "µs/value"),
    figure("Oncowire, one worker, first run", one.microseconds, "µs/value"),
    figure("against NumPy's formula", numpy.formula / one.microseconds, "times", { atLeast: 10 }),
    figure("one leukaemia phenotype with its null, two workers", bare.total, "s", { atMost: 3 }),
    figure("the same with 20 random phenotypes, the default", two.total, "s", { atMost: 3 }),
    figure(
      "cost per edge and sample, 1,200 samples against 300",
      large.microseconds / small.microseconds / 4,
      "times",
      {
        atMost: 1.25,
      },
    ),
  ];
}
