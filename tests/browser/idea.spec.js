import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import * as app from "./app.js";
import { commandLine } from "./command-line.js";

const range = (length) => Array.from({ length }, (_, index) => index);
const figure = (page, name) => page.locator(`figure[data-name=${name}]`);
let folder;
const path = (name) => join(folder, name);

/** In the 12 samples of "lesion", MYC and its first 8 targets rise together. GSK3B modulates 6 of those edges. */
test.beforeAll(() => {
  let state = 1;
  const noise = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const line = (name, cell) => [name, ...range(60).map(cell)].join("\t");
  const gene = (name, shift) => line(name, (sample) => (6 + 3 * noise() + (sample < 12 ? shift : 0)).toFixed(3));
  const genes = [
    gene("MYC", 5),
    gene("GSK3B", 0),
    gene("PBX1", 9),
    ...range(100).map((n) => gene(`GENE${n}`, n < 8 ? 5 : 0)),
  ];
  const phenotype = (sample) => ["lesion", "other", "third"][Math.min(2, Math.floor(sample / 12))];
  const files = {
    "expression.tsv": [line("gene", (sample) => `S${sample}`), ...genes],
    "clinical.tsv": ["sample\tphenotype", ...range(60).map((sample) => `S${sample}\t${phenotype(sample)}`)],
    "mixed.tsv": [
      "gene_a\tgene_b\ttype\tmodulator",
      ...range(12).map((n) => `MYC\tGENE${n}\tpd\t${n < 6 ? "GSK3B" : ""}`),
      ...range(84).flatMap((n) => [1, 2, 3].map((step) => `GENE${n + 12}\tGENE${n + 12 + step}\tpp\t`)),
    ],
  };
  folder = mkdtempSync(join(tmpdir(), "oncowire-"));
  for (const [name, lines] of Object.entries(files)) writeFileSync(path(name), lines.join("\n") + "\n");
});
test.afterAll(() => rmSync(folder, { recursive: true }));

test.beforeEach(async ({ page }) => {
  await page.goto(app.PAGE_URL);
  await app.openFiles(page, ["expression.tsv", "clinical.tsv", "mixed.tsv"].map(path));
});

async function chooseGene(page, gene) {
  const box = page.getByRole("tabpanel").getByLabel("Gene", { exact: true });
  await box.fill(gene);
  await box.blur();
}

const study = () => ["--expression", path("expression.tsv"), "--clinical", path("clinical.tsv")];

test("IDEA's views are linked, and its tables equal the command line's", async ({ page }) => {
  await app.run(page, "IDEA");
  const files = commandLine("idea", ...study(), "--network", path("mixed.tsv"));
  for (const name of ["genes.tsv", "edges.tsv"]) expect(await app.resultFile(page, name)).toBe(files[name]);

  await app.openTab(page, "Ranking");
  await expect(figure(page, "top-genes")).toContainText(/MYC \(DE \d+\)/);
  await expect(figure(page, "top-genes")).toContainText("Top score by chance");
  await app.openTab(page, "Module");
  const sif = (await app.saved(page, figure(page, "module").getByRole("button", { name: "SIF" }))).toString();
  expect(sif).toContain("GSK3B\tmodulation\tMYC");
  expect(sif).toContain("MYC\tpd-gain\tGENE0");
  await app.fill(page, { "Phenotype shown": "other" });
  await expect(page.getByRole("tabpanel")).toContainText("No edge is called in other");
  await app.fill(page, { "Phenotype shown": "lesion" });

  await app.openTab(page, "Gene");
  await app.fill(page, { Edge: "MYC:GENE3" });
  await expect(figure(page, "edge")).toContainText(/MYC and GENE3[^]*Called as a gain/);
  await chooseGene(page, "GENE50");
  await expect(figure(page, "edge")).toContainText(/GENE50 and[^]*Not called/);
  await chooseGene(page, "PBX1");
  await expect(page.getByRole("tabpanel")).toContainText("PBX1 is not in the network");
  await app.openTab(page, "Phenotypes");
  await expect(figure(page, "genes-by-phenotypes")).toContainText("Mean");
  await expect(figure(page, "sample-clusters")).toContainText("third");
});

test("an assembled network equals the command line's, and IDEA offers it", async ({ page }) => {
  await app.run(page, "Network assembly", { "Start from": "mixed.tsv" });
  const files = commandLine("assemble", ...study(), "--base", path("mixed.tsv"));
  expect(await app.resultFile(page, "network.tsv")).toBe(files["network.tsv"]);
  expect(files["network.tsv"]).toContain("MYC\tGENE0\tmodulation\tGSK3B\tgiven");
  await app.run(page, "IDEA", { Network: "result-1-network.tsv", Phenotype: "lesion" });
  await expect(page.getByText(/Ranked first: MYC, GSK3B/)).toBeVisible();
});
