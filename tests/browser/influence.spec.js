import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { ROOT } from "../../scripts/setup.js";
import * as app from "./app.js";
import { commandLine } from "./command-line.js";

const [expression, clinical, network] = ["expression", "clinical", "network"].map((name) =>
  join(ROOT, "tests/data/influence", `${name}.tsv`),
);
const FLAGS = ["--expression", expression, "--clinical", clinical, "--network", network];
const figure = (page, name) => page.locator(`figure[data-name=${name}]`);

test.beforeEach(({ page }) => page.goto(app.PAGE_URL));

test("EGO gives the command line's tables, and views of genes, cohorts and patients", async ({ page }) => {
  await app.openFiles(page, [expression, clinical, network]);
  await app.run(page, "EGO", { "Split into halves": true });
  const files = commandLine("influence", ...FLAGS, "--halves");
  for (const name of ["genes.tsv", "influence.tsv", "overlap.tsv"])
    expect(await app.resultFile(page, name)).toBe(files[name]);

  await app.fill(page, { Gene: "G001" });
  await expect(figure(page, "neighbourhood")).toContainText("Neighbours of G001");
  await app.openTab(page, "Cohort");
  await expect(figure(page, "influence-map")).toContainText("Half 2");
  await expect(figure(page, "influence-orders")).toBeVisible();
  await app.openTab(page, "Patient");
  await page.getByRole("combobox", { name: "Patient" }).selectOption("T1");
  await expect(figure(page, "patient-influence")).toContainText("Genes of influence in T1");
});

test("PinnacleZ gives the command line's subnetworks", async ({ page }) => {
  await app.runExample(page, "Acute lymphoblastic leukaemia");
  const groups = { "Group by": "phenotype", Case: "B-BCR-ABL", Control: "B-no-fusion" };
  await app.run(page, "PinnacleZ", { ...groups, "Random rounds": "10", Shuffles: "100" });
  const flags = ["--case=B-BCR-ABL", "--control=B-no-fusion", "--rounds=10", "--shuffles=100"];
  const files = commandLine("pinnaclez", "--example=leukaemia", ...flags);
  expect(await app.resultFile(page, "subnetworks.tsv")).toBe(files["subnetworks.tsv"]);
  await expect(figure(page, "subnetwork")).toContainText("Subnetwork: From");
});

test("the simulation sets the paper's claims beside its own figures", async ({ page }) => {
  await app.openFiles(page, [expression, clinical]);
  await app.run(page, "EGO simulation", { Repeats: "1", Genes: "500", "Mixing values": "1" });
  await expect(page.getByText("FD fails on EGO data")).toBeVisible();
  await app.openTab(page, "Wrong edges");
  await expect(figure(page, "edge-noise")).toContainText("False edges");
});
