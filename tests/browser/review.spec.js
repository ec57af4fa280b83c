// Correcting what was read, editing clinical data, and keeping what is open.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import { ROOT } from "../../scripts/setup.js";
import { fill, goTo, openFiles, openTab, PAGE_URL, resultFile, run, settle, textFile } from "./app.js";
import { commandLine, PROGRAM } from "./command-line.js";

const fact = (page, label) =>
  page.locator(".facts > div", { has: page.getByText(label, { exact: true }) }).locator("dd");
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const inFile = (page, name) => page.getByRole("region", { name, exact: true });

const GENES = ["TP53", "MYC", "EGFR", "KRAS", "ESR1", "BRAF"];
const ids = (start) => Array.from({ length: 30 }, (_, at) => `${start}${at + 1}`);
const table = (rows) => rows.map((row) => row.join("\t")).join("\n");

function matrix(start = "P") {
  const level = (gene, sample) => (5 + gene + ((sample * (gene + 3)) % 11) / 7 + sample / 100).toFixed(2);
  return table([
    ["gene", ...ids(start)],
    ...GENES.map((gene, row) => [gene, ...ids(start).map((_, at) => level(row, at))]),
  ]);
}

function clinical(start = "P") {
  const patient = (id, at) => [
    id,
    40 + at,
    ["IA", "IB", "II"][at % 3],
    at % 2 ? "A" : "B",
    3 + ((at * 7) % 31),
    +(at % 4 > 0),
  ];
  return table([["id", "age", "stage", "arm", "os_months", "os_event"], ...ids(start).map(patient)]);
}

const study = (start) => [textFile("expression.tsv", matrix(start)), textFile("clinical.tsv", clinical(start))];

async function seriousFaults(page) {
  const { violations } = await new AxeBuilder({ page }).exclude("svg *").analyze();
  return violations.filter(({ impact }) => ["serious", "critical"].includes(impact)).map(({ id }) => id);
}

test.beforeEach(({ page }) => page.goto(PAGE_URL));

test("roles and clinical edits reach the recipe, which the command line verifies under other file names", async ({
  page,
}) => {
  await openFiles(page, study());
  await fill(page, { "Role of column P3": "ignored", 'Substages in "stage"': "merged", "Column to edit": "stage" });
  await fill(page, { "Reference level": "II" });
  await press(page, "New column…");
  await fill(page, { Number: "age", "Cut at": "55", Name: "older" });
  expect(await seriousFaults(page)).toEqual([]);
  await press(page, "Make column");
  await expect(page.getByLabel("Formula")).toHaveValue('"age" cut at 55');
  await expect(fact(page, "Samples")).toHaveText("29");
  expect(await seriousFaults(page)).toEqual([]);
  await run(page, "Cox screen");
  const [genes, recipe] = [await resultFile(page, "genes.tsv"), await resultFile(page, "recipe.json")];
  expect(recipe).not.toMatch(/P3|\.tsv:|expression\.tsv|clinical\.tsv/);

  const folder = mkdtempSync(join(tmpdir(), "oncowire-"));
  const [first, second, stored] = ["first.txt", "second.txt", "recipe.json"].map((name) => join(folder, name));
  writeFileSync(first, matrix());
  writeFileSync(second, clinical());
  writeFileSync(stored, recipe);
  const flags = ["--columns", "P3=ignored", "--stages", "merged", "--reference", "stage=II"];
  const byFlags = commandLine("survival", "--file", first, second, ...flags, "--new-column", 'older="age" cut at 55');
  expect(JSON.parse(byFlags["recipe.json"]).import).toEqual(JSON.parse(recipe).import);
  expect(byFlags["genes.tsv"]).toBe(genes);
  expect(spawnSync(PROGRAM, ["verify", stored, "--file", first, second]).status).toBe(0);
  rmSync(folder, { recursive: true });
});

test("a file that cannot be read is shown, and is put right on the page", async ({ page }) => {
  await openFiles(page, [textFile("genes.tsv", matrix().replace(/\nMYC\t[\d.]+/, "\nMYC\tfailed"))]);
  await expect(page.getByRole("alert")).toContainText("genes.tsv, line 3, column 2");
  await expect(page.getByRole("button", { name: "Continue" })).toBeDisabled();
  await fill(page, { "Role of row 3": "ignored" });
  await expect(fact(page, "Genes")).toHaveText("5");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a file's kind and encoding can be chosen", async ({ page }) => {
  const accented = {
    ...textFile("clinical.tsv", ""),
    buffer: Buffer.from(clinical().replaceAll("\tA\t", "\tbrås\t"), "latin1"),
  };
  await openFiles(page, [textFile("expression.tsv", matrix()), accented]);
  await fill(page, { "Text encoding": "windows-1252" });
  await expect(inFile(page, "clinical.tsv")).toContainText("brås");
  await inFile(page, "clinical.tsv").getByLabel("Read as").selectOption("not used");
  await expect(page.getByRole("region", { name: "Outcomes" })).toHaveCount(0);
});

test("codes 1 and 2 are asked about", async ({ page }) => {
  const coded = clinical().replace(/\t0$/gm, "\t2");
  await openFiles(page, [textFile("expression.tsv", matrix()), textFile("clinical.tsv", coded)]);
  const questions = page.getByRole("region", { name: "Questions" });
  await questions.getByRole("combobox").first().selectOption("event");
  await settle(page);
  await questions.getByRole("combobox").selectOption("censored");
  await expect(page.locator("[data-name=outcomes]")).toContainText("months3022");
});

test("a second file of one name is kept beside the first, and can be removed or replace it", async ({ page }) => {
  await openFiles(page, study());
  await page.getByLabel("Add files").setInputFiles(study("Q"));
  await expect(fact(page, "Samples")).toHaveText("60");
  await press(page, "Remove expression (2).tsv");
  await expect(fact(page, "Samples")).toHaveText("30");
  await press(page, "Remove clinical (2).tsv");
  await page.getByLabel("Add files").setInputFiles(study("Q"));
  await press(page, "Replace the earlier one");
  await expect(inFile(page, "expression.tsv")).toContainText("Q1");
  await expect(fact(page, "Samples")).toHaveText("30");
  await press(page, "Undo");
  await expect(fact(page, "Samples")).toHaveText("60");
});

test("units and plus signs in times can be left as text, and read again", async ({ page }) => {
  const patient = (id, at) => [id, `${3 + at}${at % 4 ? "" : "+"} months`, at % 4 ? "Dead" : "Alive"];
  const worded = table([["id", "survival", "status"], ...ids("P").map(patient)]);
  await openFiles(page, [study()[0], textFile("clinical.tsv", worded)]);
  const outcome = page.locator("[data-name=outcomes]", { hasText: "months" });
  await page.getByText("Change a time, a code or a unit").click();
  await expect(page.getByLabel("Times such as 12+", { exact: true })).toHaveValue("censored");
  await expect(outcome).toBeVisible();
  await fill(page, { "Times such as 12 months": "text" });
  await expect(outcome).toHaveCount(0);
  await fill(page, { "Times such as 12 months": "read" });
  await expect(outcome).toBeVisible();
});

test("Ensembl ids can be left as they are", async ({ page }) => {
  const ensembl = ["141510", "136997", "146648", "133703", "091831", "157764"].map((digits) => `ENSG00000${digits}`);
  const text = GENES.reduce((renamed, gene, at) => renamed.replace(gene, ensembl[at]), matrix());
  await openFiles(page, [textFile("expression.tsv", text)]);
  const choice = page.getByLabel("Ensembl ids", { exact: true });
  await expect(choice).toHaveValue("symbols");
  await fill(page, { "Ensembl ids": "as-given" });
  await expect(choice).toHaveValue("as-given");
  await press(page, "Undo");
  await expect(choice).toHaveValue("symbols");
});

test("the genome build of segments is asked for, and can be changed once it is given", async ({ page }) => {
  const segments = table([
    ["ID", "chrom", "loc.start", "loc.end", "num.mark", "seg.mean"],
    ["P1", "chr7", 54_000_000, 56_000_000, 9, 2.1],
  ]);
  await openFiles(page, [...study(), textFile("copies.seg", segments)]);
  const question = page.getByText("Which genome build");
  await expect(question).toBeVisible();
  await fill(page, { "Genome build": "GRCh38" });
  await expect(question).toHaveCount(0);
  await expect(page.getByLabel("Genome build", { exact: true })).toHaveValue("GRCh38");
});

test("a question that is passed over is named where an analysis is asked for", async ({ page }) => {
  const values = "gene\ta\tb\tc\nTP53\t3.5\t12.1\t39.7\nMYC\t8.2\t20.4\t17.3\nKRAS\t14.6\t5.9\t31.8";
  await openFiles(page, [textFile("expression.tsv", values)]);
  await goTo(page, "Ask");
  await expect(page.getByText("The study is not ready. The values reach 39.7")).toBeVisible();
  await press(page, "Go to the review");
  await expect(page.getByRole("heading", { name: "One question before you continue" })).toBeVisible();
});

test("a forgotten table that is dropped on Open joins the matrix and its decisions", async ({ page }) => {
  await openFiles(page, [study()[0]]);
  await fill(page, { "Role of column P3": "ignored" });
  await goTo(page, "Open");
  await openFiles(page, [study()[1]]);
  await expect(page.locator("[data-name=outcomes]")).toContainText("os_months");
  await expect(fact(page, "Samples")).toHaveText("29");

  await goTo(page, "Open");
  await openFiles(page, study("Q"));
  await expect(fact(page, "Samples")).toHaveText("30");
  await press(page, "Go back to that");
  await expect(fact(page, "Samples")).toHaveText("29");

  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  const dialog = await asked;
  expect(dialog.type()).toBe("beforeunload");
  // Chromium can crash if its context is closed while the question is open.
  await dialog.dismiss();
  await expect(fact(page, "Samples")).toHaveText("29");
});

test("changes and drops that are made during a reading all count, and are undone one by one", async ({ page }) => {
  await openFiles(page, [study()[0]]);
  await settle(page);
  await page.evaluate((text) => {
    const ignore = (name) => {
      const select = document.querySelector(`[aria-label="Role of column ${name}"]`);
      select.value = "ignored";
      select.dispatchEvent(new Event("change", { bubbles: true }));
    };
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "clinical.tsv"));
    ignore("P1");
    ignore("P2");
    document.querySelector(".app").dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, clinical());
  await expect(page.locator("[data-name=outcomes]")).toContainText("months28");
  for (const samples of ["28", "29", "30"]) {
    await press(page, "Undo");
    await settle(page);
    await expect(fact(page, "Samples")).toHaveText(samples);
    await expect(inFile(page, "clinical.tsv")).toHaveCount(0);
  }
});

test("Explore forgets the last study's covariates", async ({ page }) => {
  const showCurves = async () => {
    await goTo(page, "Explore");
    await openTab(page, "Gene");
    await fill(page, { Gene: "MYC" });
  };
  await openFiles(page, study());
  await showCurves();
  await page.locator(".control", { hasText: "Adjust for" }).first().locator("summary").click();
  await page.getByRole("group", { name: "Adjust for" }).first().getByLabel("age", { exact: true }).check();
  await expect(page.getByRole("tabpanel")).toContainText("age, per unit");
  await goTo(page, "Open");
  await openFiles(page, study("Q"));
  await showCurves();
  await expect(page.getByRole("tabpanel")).toContainText("MYC expression, per SD");
  await expect(page.getByRole("tabpanel")).not.toContainText("age, per unit");
});

test("a table without genes gives curves by a category", async ({ page }) => {
  await openFiles(page, [textFile("patients.tsv", clinical())]);
  await press(page, "Continue");
  await expect(page.locator("[data-name=category-survival]")).toContainText("Number at risk");
});

test("an old workbook with merged cells opens", async ({ page }) => {
  const buffer = readFileSync(join(ROOT, "tests/data/import/merged.xls"));
  await openFiles(page, [{ ...textFile("merged.xls", ""), buffer }]);
  await expect(page.getByRole("button", { name: "Continue" })).toBeEnabled();
});
