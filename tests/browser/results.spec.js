// A result knows what it came from, and no work is lost on the way.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import * as app from "./app.js";
import { PROGRAM } from "./command-line.js";

const RELEASED = "tests/data/released/0.1.0";
const STUDY = ["counts.tsv.gz", "clinical.tsv"].map((name) => join(RELEASED, name));
const fileOf = (path, name = path.split("/").pop()) => app.textFile(name, readFileSync(path));
const topBar = (page) => page.getByRole("navigation");

async function choose(page, files, label = "Choose files") {
  await app.goTo(page, "Open");
  await page.getByLabel(label).setInputFiles(files);
}

function runCommand(out, ...args) {
  execFileSync(PROGRAM, [...args, "--out", out], { stdio: "ignore" });
  return out;
}

test.beforeEach(({ page }) => page.goto(app.PAGE_URL));

test("results name their study, say when Review has changed, and keep neutral ids", async ({ page }) => {
  await app.openFiles(page, STUDY);
  await app.run(page, "CorEx", { "Factors in each layer": "3,1" });
  await expect(topBar(page)).toContainText("1. CorEx counts.tsv.gz");
  const scores = await app.resultFile(page, "scores.tsv");
  await app.goTo(page, "Review");
  await app.fill(page, { Transform: "log2" });
  await expect(topBar(page)).toContainText("1. CorEx Review has changed");
  await app.goTo(page, "1. CorEx");
  expect(await app.resultFile(page, "scores.tsv")).toBe(scores);

  await page.getByText("Download", { exact: true }).click();
  await page.getByLabel("Neutral sample ids").check();
  await app.settle(page);
  const project = await app.saveProject(page);
  await page.reload();
  await choose(page, project);
  await expect(topBar(page)).toContainText("1. CorEx Review has changed");
  expect(await app.resultFile(page, "scores.tsv")).not.toContain("CASE-");
});

test("a pasted list keeps its role and can be removed, and a dragged network stays as it is", async ({ page }) => {
  await app.runExample(page, "Simulated study");
  const figure = page.locator("figure[data-name=network]");
  const picture = async () => (await app.saved(page, figure.getByRole("button", { name: "SVG" }))).toString();
  const undragged = await picture();
  await figure.locator(".network").hover();
  const { x, y, width, height } = await figure.locator("circle").last().boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + 60, y + 30, { steps: 4 });
  await page.mouse.up();
  const dragged = await picture();
  expect(dragged).not.toBe(undragged);
  await app.openTab(page, "Known genes");
  await app.openTab(page, "Gene");
  expect(await picture()).toBe(dragged);
  const report = await app.resultFile(page, "report.html");
  expect(report).toContain(dragged);

  await app.ask(page, "DISCERN");
  await page.getByRole("button", { name: "Add your own gene list" }).click();
  await page.getByLabel("Pasted gene list", { exact: true }).fill("REG001\nREG002\nREG003");
  await page.getByRole("button", { name: "Use pasted text" }).click();
  await expect(page.getByLabel("Regulators", { exact: true })).toHaveValue("Pasted gene list");
  await app.goTo(page, "1. DISCERN");
  expect(await app.resultFile(page, "report.html")).toBe(report);

  await app.ask(page, "DISCERN");
  await page.getByRole("button", { name: "Add your own gene list" }).click();
  await page.getByRole("button", { name: "Remove Pasted gene list" }).click();
  await expect(page.getByLabel("Regulators", { exact: true })).toHaveValue("simulated-regulators.tsv");
});

test("going on finishes every method", async ({ page }) => {
  await page.goto(`${app.PAGE_URL}#example/simulated/all`);
  // This looks at every frame. An assertion looks once a second, and DISCERN can be over by then.
  await page.waitForFunction(() => document.querySelector(".job")?.textContent.includes("DISCERN"));
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByText("Findings still to run")).toBeVisible();
  await page.getByRole("button", { name: "Go on" }).click();
  await expect(topBar(page)).toContainText("Findings", { timeout: 120_000 });
  await expect(page.getByRole("button", { name: "Go on" })).toHaveCount(0);
});

test("a recipe waits for its data, brings its own study, and spares the review", async ({ page }, { outputDir }) => {
  const study = ["--file", ...STUDY];
  const screen = runCommand(join(outputDir, "screen"), "survival", ...study);
  const corex = runCommand(join(outputDir, "corex"), "corex", "--factors=3,1", ...study);
  const rankings = "--rankings=Survival (result 1),CorEx (result 2)";
  const out = runCommand(
    join(outputDir, "both"),
    "consensus",
    "--result",
    screen,
    "--result",
    corex,
    rankings,
    ...study,
  );
  const recipe = fileOf(join(out, "recipe.json"));

  await choose(page, recipe);
  await expect(page.getByRole("alert")).toContainText("needs the study");
  await choose(page, STUDY);
  await expect(page.getByText("Identical: the rerun")).toBeVisible();
  await expect(topBar(page)).toContainText("3. Consensus");

  await app.goTo(page, "Review");
  await app.fill(page, { Transform: "log2" });
  await choose(
    page,
    app.textFile("recipe.json", recipe.buffer.toString().replaceAll(/"expression": "./g, '"expression": "x')),
  );
  await expect(page.getByRole("alert")).toContainText("The expression input differs");
  await page.getByRole("button", { name: "Forget it" }).click();
  await app.goTo(page, "Review");
  await expect(page.getByLabel("Transform", { exact: true })).toHaveValue("log2");

  await app.goTo(page, "Open");
  await app.runExample(page, "Simulated study");
  await app.goTo(page, "Review");
  await page.getByLabel("Add files").setInputFiles([recipe, ...STUDY.map((path) => fileOf(path))]);
  await expect(page.getByText("Identical: the rerun")).toBeVisible();
});

test("result folders open, zipped or not", async ({ page }, { outputDir }) => {
  await choose(page, [join(RELEASED, "results.zip"), ...STUDY]);
  for (const name of ["DISCERN", "SPARROW", "CorEx", "Cox screen", "Consensus"])
    await expect(topBar(page)).toContainText(name);

  mkdirSync(outputDir, { recursive: true });
  const folder = runCommand(join(outputDir, "heavy"), "discern", "--example=simulated", "--shuffles=3");
  await choose(page, folder, "Choose a folder");
  await expect(topBar(page)).toContainText("6. DISCERN Simulated study");
  await expect(page.locator("figure[data-name=network]")).toBeVisible();
  expect(await app.resultFile(page, "genes.tsv")).toBe(readFileSync(join(folder, "genes.tsv"), "utf8"));
});
