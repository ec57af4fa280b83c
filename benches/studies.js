// Made-up studies of any size, with real gene symbols so that the bundled regulators, network and sets apply.

import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { ROOT } from "../scripts/setup.js";

const FACTORS = 40;
const range = (length) => Array.from({ length }, (_, index) => index);

/** The network's genes in random order, then the other known ones, then invented ones. */
function geneNames(count, uniform) {
  const rows = (name) =>
    gunzipSync(readFileSync(join(ROOT, "data/resources", name)))
      .toString()
      .trim()
      .split("\n")
      .slice(1)
      .map((line) => line.split("\t"));
  const linked = [...new Set(rows("network_string_v12_800.tsv.gz").flatMap((row) => row.slice(0, 2)))];
  const shuffled = linked.map((gene) => [uniform(), gene]).sort((a, b) => a[0] - b[0]);
  const known = [...new Set([...shuffled.map((pair) => pair[1]), ...rows("gene_ids.tsv.gz").map((row) => row[0])])];
  return range(count).map((index) => known[index] ?? `NOVEL${index}`);
}

/** Each gene follows two of 40 hidden factors. A quarter of the samples are normal, and survival follows one factor. */
export function writeStudy(folder, genes, samples) {
  let state = genes + samples;
  const uniform = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const isNormal = (sample) => sample % 4 === 0;
  const factors = range(FACTORS).map(() => {
    const shift = normal();
    return range(samples).map((sample) => normal() + (isNormal(sample) ? 0 : shift));
  });
  const [expression, clinical] = ["expression.tsv", "clinical.tsv"].map((name) => join(folder, name));

  writeFileSync(expression, ["gene", ...range(samples).map((sample) => `P${sample}`)].join("\t"));
  for (const gene of geneNames(genes, uniform)) {
    const [first, second] = range(2).map(() => factors[Math.floor(uniform() * FACTORS)]);
    const [mean, a, b] = [6 + 4 * uniform(), 0.6 * normal(), 0.3 * normal()];
    const values = first.map((value, sample) => (mean + a * value + b * second[sample] + 0.5 * normal()).toFixed(3));
    appendFileSync(expression, `\n${gene}\t${values.join("\t")}`);
  }
  const patients = range(samples).map((sample) => {
    const [death, censoring] = [-1000 * Math.log(uniform()) * Math.exp(-0.4 * factors[0][sample]), 3000 * uniform()];
    const phenotype = isNormal(sample) ? "normal" : sample % 8 === 1 ? "lesion" : `other${sample % 4}`;
    const outcome = isNormal(sample) ? ["NA", "NA"] : [Math.ceil(Math.min(death, censoring)), +(death < censoring)];
    return [`P${sample}`, isNormal(sample) ? "normal" : "tumour", phenotype, ...outcome].join("\t");
  });
  writeFileSync(clinical, ["sample\tgroup\tphenotype\tos_days\tos_event", ...patients].join("\n"));
  return [expression, clinical];
}

/** A MAF for a study that `writeStudy` wrote. A few genes and a few tumours have most of the mutations. */
export function writeMutations(folder, count) {
  let state = count;
  const uniform = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const skewed = (items) => items[Math.floor(uniform() ** 2 * items.length)];
  const clinical = readFileSync(join(folder, "clinical.tsv"), "utf8").split("\n");
  const tumours = clinical.filter((line) => line.includes("\ttumour\t")).map((line) => line.split("\t")[0]);
  const genes = geneNames(18_000, uniform);
  const kinds = ["Missense_Mutation", "Silent", "Nonsense_Mutation", "Frame_Shift_Del", "Splice_Site"];
  const mutation = () =>
    [skewed(genes), skewed(tumours), skewed(kinds), `p.A${Math.ceil(800 * uniform())}V`].join("\t");
  const path = join(folder, "mutations.maf");
  writeFileSync(path, "Hugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification\tHGVSp_Short");
  for (let written = 0; written < count; written += 100_000)
    appendFileSync(
      path,
      `\n${range(Math.min(100_000, count - written))
        .map(mutation)
        .join("\n")}`,
    );
  return path;
}
