import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import * as app from "./app.js";
import { commandLine } from "./command-line.js";

const FILES = ["expression.tsv", "clinical.tsv"].map((name) => `tests/data/design/${name}`);

async function pick(scope, label, value) {
  const group = scope.getByRole("group", { name: label, exact: true, includeHidden: true });
  await group.evaluate((element) => (element.parentElement.open = true));
  await group.getByLabel(value, { exact: true }).check();
  await group.evaluate((element) => (element.parentElement.open = false));
}

test.beforeEach(({ page }) => page.goto(app.PAGE_URL));

test("a result says who was analysed, and one click reruns it on halves, also in a reopened project", async ({
  page,
}) => {
  await app.openFiles(page, FILES);
  await app.ask(page, "Cox screen");
  await pick(page, "Adjust for", "age");
  await app.pressRun(page);
  await expect(page.locator(".compared")).toHaveText(
    "Analysed: 120 samples, within each cohort, adjusted for age. Nobody was left out.",
  );

  const project = await app.saveProject(page);
  await page.goto("about:blank").then(() => page.goto(app.PAGE_URL));
  await page.getByLabel("Choose files").setInputFiles(project);
  await app.goTo(page, "1. Cox screen");
  await page.getByRole("button", { name: "Rerun on halves" }).click();
  await expect(page.locator(".summary")).toContainText("Two halves of the patients share");
  await app.openTab(page, "Halves");
  await expect(page.locator("figure[data-name=halves]")).toContainText("MADEUP001");
  const files = commandLine("survival", "--file", ...FILES, "--covariates=age", "--half-splits=5");
  expect(await app.resultFile(page, "halves.tsv")).toBe(files["halves.tsv"]);
});

test("Review names a failed library, and one click leaves it out", async ({ page }) => {
  const rows = readFileSync("tests/data/design/counts.tsv", "utf8").trim().split("\n");
  const shallow = (row, at) => (at ? row.replace(/\d+$/, (count) => String(Math.floor(count / 100))) : row);
  await app.openFiles(page, [app.textFile("counts.tsv", rows.map(shallow).join("\n"))]);
  const leaveOut = page.getByLabel(/Leave out.*S008/);
  await expect(page.locator(".review")).toContainText("To check: 1 sample (failed)");
  await leaveOut.check();
  await expect(page.locator(".review")).not.toContainText("To check");
  await leaveOut.uncheck();
  await expect(page.locator(".review")).toContainText("To check: 1 sample (failed)");
});
