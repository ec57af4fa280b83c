import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { ROOT } from "../../scripts/setup.js";
import * as app from "./app.js";
import { commandLine, PROGRAM } from "./command-line.js";

const FILES = ["expression.tsv.gz", "clinical.tsv", "mutations.maf.tsv.gz", "copy_number.tsv.gz"].map((name) =>
  join(ROOT, "data/examples/endometrial-cptac", name),
);

test("dropped files give the command line's drivers, and a driver leads to what differs", async ({ page }) => {
  await page.goto(app.PAGE_URL);
  await app.openFiles(page, FILES);
  await app.run(page, "Drivers");
  const files = commandLine("drivers", "--example", "endometrial");
  for (const name of ["genes.tsv", "regions.tsv", "pairs.tsv"])
    expect(await app.resultFile(page, name)).toBe(files[name]);
  await expect(page.locator("figure[data-name=oncoplot]")).toContainText("PTEN (79%)");

  const list = page.locator("[data-name=genes]").getByRole("grid");
  const rows = Number(await list.getAttribute("aria-rowcount"));
  const hiding = page.getByLabel(/Hide \d+ marked/);
  await hiding.check();
  const marked = Number((await hiding.locator("..").innerText()).match(/\d+/)[0]);
  await expect(list).toHaveAttribute("aria-rowcount", String(rows - marked));

  await page.getByRole("tabpanel").getByText("CTNNB1", { exact: true }).last().click();
  await expect(page.locator("figure[data-name=mutations-along-protein]")).toContainText("Mutations along CTNNB1");
  await page.getByRole("button", { name: "What differs where CTNNB1 is mutated?" }).click();
  await expect(page.getByText("Compared: mutated (29) with wild type (66)")).toBeVisible();
  expect((await app.resultFile(page, "genes.tsv")).split("\n").slice(1, 11).join()).toContain("NKD1");
});

test("programmes give the command line's bytes, and each has a page", async ({ page }, { outputDir }) => {
  await page.goto(app.PAGE_URL);
  await app.runExample(page, "Simulated study");
  await app.run(page, "CorEx", { Genes: "300", Starts: "2", Iterations: "30" });
  await app.run(page, "Programmes");
  const study = ["--example", "simulated"];
  execFileSync(PROGRAM, ["corex", ...study, "--genes=300", "--starts=2", "--iterations=30", "--out", outputDir], {
    stdio: "pipe",
  });
  const files = commandLine("programmes", ...study, "--result", outputDir);
  for (const name of ["programmes.tsv", "ties.tsv"]) expect(await app.resultFile(page, name)).toBe(files[name]);
  await app.openTab(page, "Programme");
  await expect(page.locator("figure[data-name=programme-by-lesion]")).toContainText("AUC");
});

test("the drivers stay on screen while the other methods run, and the findings wait to be asked for", async ({
  page,
}) => {
  await page.goto(`${app.PAGE_URL}#example/simulated/all`);
  await page.getByRole("tab", { name: "Known genes" }).click();
  await page.getByRole("button", { name: "Show it" }).waitFor({ timeout: 200_000 });
  await expect(page.locator(".result h1")).toContainText("Drivers");
  await page.getByRole("button", { name: "Widen the table" }).click();
  await expect(page.getByRole("tabpanel")).toBeHidden();

  await page.getByRole("button", { name: "Show it" }).click();
  await expect(page.locator(".topic")).toContainText(["Drivers", "Programmes", "What differs"]);
  expect(await app.resultFile(page, "report.html")).toContain("<h3>What goes with outcome</h3>");
});
