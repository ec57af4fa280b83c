import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { ROOT } from "../../scripts/setup.js";
import * as app from "./app.js";
import { commandLine } from "./command-line.js";

const SMALL = { Genes: "240", Starts: "2", Iterations: "40" };

test.beforeEach(async ({ page }) => {
  await page.goto(app.PAGE_URL);
  const file = (name) => join(ROOT, "data/examples/all-chiaretti", name);
  await app.openFiles(page, [file("expression.tsv.gz"), file("clinical.tsv")]);
});

const figure = (page, name) => page.locator(`figure[data-name=${name}]`);

test("factors are explored, applied and tested, with the command line's bytes", async ({ page }) => {
  const files = commandLine("corex", "--example", "leukaemia", "--genes", "240", "--starts", "2", "--iterations", "40");
  await app.run(page, "CorEx", { ...SMALL, Workers: "2" });
  for (const name of ["factors.tsv", "modules.tsv", "scores.tsv", "corex-model.json"])
    expect(await app.resultFile(page, name), name).toBe(files[name]);

  await app.openTab(page, "Module");
  await page.locator(".result-body > .table").getByRole("gridcell", { name: "F3", exact: true }).click();
  await expect(figure(page, "factor-heat-map")).toContainText("F3 ");
  await expect(figure(page, "factor-network")).toContainText("Interactions within F3");
  const tabs = { Hierarchy: "branch", Themes: "enrichment-overview", Patient: "patient-profile", Fit: "shuffled-null" };
  for (const [tab, name] of Object.entries(tabs)) {
    await app.openTab(page, tab);
    await expect(figure(page, name)).toBeVisible();
  }

  await app.run(page, "Apply a CorEx model");
  expect(await app.resultFile(page, "scores.tsv")).toBe(files["scores.tsv"]);
  await app.run(page, "Survival by CorEx factors", { Permutations: "20" });
  await expect(figure(page, "factor-split")).toContainText("False discovery rate");
  await app.run(page, "CorEx's rivals", { "Random draws": "1" });
  await app.openTab(page, "Compare");
  await expect(figure(page, "enriched-share-sets")).toContainText("k-means");
});

test("total correlation is drawn while the run goes on", async ({ page }) => {
  await app.ask(page, "CorEx", { Iterations: "2000" });
  await app.pressRun(page);
  await expect(figure(page, "total-correlation")).toContainText("3 starts reach");
  await expect(page.getByText("Early results")).toBeVisible();
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByText("this result is partial")).toBeVisible();
});
