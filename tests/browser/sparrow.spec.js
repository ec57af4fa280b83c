import { expect, test } from "@playwright/test";
import { fill, openTab, PAGE_URL, resultFile, run, runExample, settle } from "./app.js";
import { commandLine } from "./command-line.js";

const SIMULATED = ["--example", "simulated"];

function panel(page, name) {
  return page.locator(`[data-name=${name}]`);
}

test.beforeEach(async ({ page }) => {
  await page.goto(PAGE_URL);
  await runExample(page, "Simulated study");
});

test("SPARROW gives the command line's bytes, and its views follow the chosen gene", async ({ page }) => {
  await run(page, "SPARROW", { "Seeds compared": "2" });
  const files = commandLine("sparrow", ...SIMULATED, "--seeds", "2");
  for (const name of ["genes.tsv", "edges.tsv"]) expect(await resultFile(page, name)).toBe(files[name]);

  const second = files["genes.tsv"].split("\n")[2].split("\t")[0];
  await page.getByText(second, { exact: true }).first().click();
  await settle(page);
  await expect(panel(page, "target-heat-map")).toContainText(`${second} and its targets`);
  await openTab(page, "Gene");
  await page.getByRole("textbox", { name: "Gene", exact: true }).fill("SIM001");
  await page.keyboard.press("Tab");
  await expect(page.getByText("All regulators of SIM001")).toBeVisible();
  await openTab(page, "Checks");
  await expect(panel(page, "scores-by-seed")).toContainText("Spearman correlation");
});

test("the exact route and the rivals give the command line's bytes", async ({ page }) => {
  await run(page, "SPARROW", { Route: "exact", "Target genes": "40" });
  const exact = commandLine("sparrow", ...SIMULATED, "--route", "exact", "--targets", "40");
  expect(await resultFile(page, "edges.tsv")).toBe(exact["edges.tsv"]);

  await run(page, "SPARROW's rivals", { "Target genes": "60" });
  const rivals = commandLine("sparrow-rivals", ...SIMULATED, "--targets", "60");
  expect(await resultFile(page, "genes.tsv")).toBe(rivals["genes.tsv"]);
  await openTab(page, "Compare");
  await expect(page.getByRole("tabpanel")).toContainText("ARACNE");
});

test("drug response finds the planted marker, with the command line's bytes", async ({ page }) => {
  await run(page, "Drug response");
  const files = commandLine("drug-response", ...SIMULATED);
  for (const name of ["genes.tsv", "curves.tsv"]) expect(await resultFile(page, name)).toBe(files[name]);
  await openTab(page, "Response");
  await expect(panel(page, "response-scatter")).toContainText("REG002 and the response to drug-A");
  await openTab(page, "Curves");
  await fill(page, { Drug: "drug-C" });
  await expect(panel(page, "dose-curves")).toContainText("Response to drug-C");
  await openTab(page, "With survival");
  await expect(page.locator("figure[data-name=joint]")).toContainText("Cox models in 240 patients");
});
