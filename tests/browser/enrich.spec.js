import { writeFile } from "node:fs/promises";
import { expect, test } from "@playwright/test";
import * as app from "./app.js";
import { commandLine } from "./command-line.js";

const figure = (page, name) => page.locator(`figure[data-name=${name}]`);
const EXAMPLE = ["--example", "simulated"];

test.beforeEach(async ({ page }) => {
  await page.goto(app.PAGE_URL);
  await app.runExample(page, "Simulated study");
});

test("a result is checked against gene sets, its rivals and a pasted ranking", async ({ page }) => {
  await app.openTab(page, "Enrichment");
  await expect(figure(page, "enrichment")).toContainText("4 of 40 sets are enriched");
  await page.getByRole("gridcell", { name: "PLANTED_PATHWAY_4" }).click();
  await expect(figure(page, "running-sum")).toContainText("GSEA: PLANTED_PATHWAY_4");

  await app.run(page, "DISCERN's rivals");
  expect(await app.resultFile(page, "genes.tsv")).toBe(commandLine("rivals", ...EXAMPLE)["genes.tsv"]);
  await app.openTab(page, "Compare");
  await expect(page.getByText(/Fold enrichment of survival genes/)).toBeVisible();
  await expect(figure(page, "compare-roc")).toContainText(/DISCERN: AUC[^]*LNS: AUC[^]*ANOVA: AUC/);

  await page.getByRole("button", { name: "Add your own ranking" }).first().click();
  const pasted = Array.from({ length: 850 }, (_, at) => `sim${String(at + 1).padStart(3, "0")}\t${at % 97}`);
  await page.getByRole("dialog").getByRole("textbox").fill(pasted.join("\n"));
  await page.getByRole("button", { name: "Use pasted text" }).click();
  await expect(figure(page, "compare-roc")).toContainText("Pasted ranking: AUC");
  await expect(page.getByText("Only the 850 genes that all these rankings have")).toBeVisible();
});

test("GSEA and the epigenome give the command line's bytes", async ({ page }, info) => {
  const ranking = info.outputPath("genes.tsv");
  await writeFile(ranking, await app.resultFile(page, "genes.tsv"));
  await app.ask(page, "GSEA");
  await page.getByRole("button", { name: "Add your own ranking" }).click();
  await page.getByRole("dialog").getByLabel("Choose a file").setInputFiles(ranking);
  await expect(page.getByLabel("Ranking", { exact: true })).toHaveValue("genes.tsv");
  await app.run(page, "GSEA");
  await expect(figure(page, "running-sum")).toContainText("PLANTED_PATHWAY");
  const sets = commandLine("gsea", ...EXAMPLE, "--ranking", ranking)["gene-sets.tsv"];
  expect(await app.resultFile(page, "gene-sets.tsv")).toBe(sets);

  await app.run(page, "Epigenomic evidence", { "Genome build": "other" });
  await expect(page.locator(".summary")).toContainText("For 3 of 11 factors");
  await page.getByRole("gridcell", { name: "DECOY1" }).click();
  await expect(figure(page, "factor-targets")).toContainText("Targets of DECOY1");
  const files = commandLine("epigenome", ...EXAMPLE, "--ranking", ranking, "--build", "other");
  for (const name of ["factors.tsv", "pathways.tsv"]) expect(await app.resultFile(page, name)).toBe(files[name]);
  await app.openTab(page, "Pathways");
  await expect(figure(page, "pathway-folds")).toBeVisible();
});

test("the simulation gives the command line's bytes", async ({ page }) => {
  await app.run(page, "DISCERN simulation", { Pairs: "3", Permutations: "10" });
  await expect(page.locator(".result-head")).toContainText(/[\d.]+ s against [\d.]+ s for 1000 variables/);
  await expect(figure(page, "average-roc")).toContainText("PLSNet");
  const files = commandLine("simulate", "discern", "--pairs", "3", "--permutations", "10");
  expect(await app.resultFile(page, "pairs.tsv")).toBe(files["pairs.tsv"]);
});
