import { expect, test } from "@playwright/test";
import { fill, goTo, openTab, PAGE_URL, resultFile, run, runExample, settle, textFile } from "./app.js";
import { commandLine } from "./command-line.js";

let page;
const figure = (name) => page.locator(`[data-name=${name}]`);

test.describe.configure({ mode: "serial" });
test.beforeAll(async ({ browser }) => {
  page = await browser.newPage();
  await page.goto(PAGE_URL);
  await runExample(page, "Simulated study");
});
test.afterAll(() => page.close());

test("the screen equals the command line's, and its genes keep their q-value under any split", async () => {
  await run(page, "Cox screen");
  expect(await resultFile(page, "genes.tsv")).toBe(commandLine("survival", "--example", "simulated")["genes.tsv"]);
  await openTab(page, "Gene");
  const curves = figure("kaplan-meier");
  await expect(curves).toContainText(/log-rank p = .*Among the 1000 genes of this screen, q = .*Number at risk/s);
  await fill(page, { Split: "moved", "Low group (%)": "25" });
  await expect(curves).toContainText(/corrected for\s*the\s*search.*q = .*Low: 60 patients/s);
  await expect(curves).not.toContainText("log-rank p");
});

test("a cross-validated prognosis equals the command line's", async () => {
  await run(page, "Prognosis", { "Genes offered": "50", Folds: "4", Penalties: "20" });
  const files = commandLine("prognosis", "--example", "simulated", "--top", "50", "--folds", "4", "--penalties", "20");
  for (const name of ["signature.tsv", "accuracy.tsv", "tests.tsv"]) {
    expect(await resultFile(page, name)).toBe(files[name]);
  }
  await expect(figure("time-roc")).toContainText("AUC");
  await openTab(page, "Survival");
  await expect(figure("risk-groups")).toContainText("forward-validated");
});

test("the top of an earlier ranking is tested for survival genes", async () => {
  await run(page, "Survival enrichment", { Permutations: "199" });
  await expect(page.locator(".result")).toContainText(/of the top 100 genes of DISCERN have Cox p < 0.01/);
  await expect(figure("survival-permutation")).toContainText("Corrected for the search");
});

// Last, since a prognosis would take this signature as its known one.
test("a clinical category and a signature can be explored", async () => {
  await goTo(page, "Explore");
  await openTab(page, "Survival");
  await expect(figure("category-survival")).toContainText("Log-rank test of all 3 groups");
  const signature = textFile("mine.csv", "gene,weight\nSIM001,1\nSIM002,-0.5\nABSENT,2\n");
  await page.getByRole("tabpanel").locator("input[type=file]").first().setInputFiles(signature);
  await settle(page);
  await expect(figure("signature-survival")).toContainText("2 of the signature's 3 genes");
  await expect(figure("signature-survival-random")).toContainText("random signatures of 2 genes");
});
