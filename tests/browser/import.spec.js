import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { ROOT } from "../../scripts/setup.js";
import { ask, fill, goTo, openFiles, PAGE_URL, pressRun, resultFile, run, saved, settle, textFile } from "./app.js";
import { commandLine } from "./command-line.js";

const stored = (name) => join(ROOT, "tests/data/import", name);
const fact = (page, label) =>
  page.locator(".facts > div", { has: page.getByText(label, { exact: true }) }).locator("dd");
const MATRIX = "gene;A;B;C\nTP53;1,5;2,5;3,5\nMYC;6,5;4,5;5,5\nEGFR;9;7,5;1\n";

test.beforeEach(({ page }) => page.goto(PAGE_URL));

test("a workbook with nothing in doubt costs one click", async ({ page }) => {
  await openFiles(page, [stored("study.xlsx")]);
  await expect(fact(page, "Genes")).toHaveText("3");
  await expect(page.locator("[data-name=unmatched]")).toContainText("as SEPTIN2");
  await page.getByRole("button", { name: "Continue" }).click();
  await expect(page.locator(".question").first()).toBeVisible();
});

test("an unknown event code is asked about, and a bad file leaves the study open", async ({ page }) => {
  const clinical = "sample,os_days,os_status\nA,5,Dead\nB,6,Moved away\nC,7,Moved away\n";
  await openFiles(page, [textFile("a.csv", MATRIX), textFile("b.csv", clinical)]);
  await page.getByRole("button", { name: "Continue" }).click();
  await ask(page, "Cox screen");
  await pressRun(page);
  await expect(page.getByRole("alert")).toContainText("Moved away");
  await goTo(page, "Review");
  await page.getByRole("region", { name: "Questions" }).getByRole("combobox").selectOption("censored");
  await expect(page.getByRole("region", { name: "Questions" })).toHaveCount(0);
  await expect(page.locator("[data-name=event-codes]")).toContainText("Moved awayCensored2");

  await page.getByLabel("Add files").setInputFiles([textFile("c.csv", MATRIX.replace("7,5", "7,5x"))]);
  await expect(page.getByRole("alert")).toContainText("c.csv, line 4, column 3");
  await expect(fact(page, "Samples")).toHaveText("3");
});

test("decisions give the command line's bytes, and the recipe holds no ids", async ({ page }) => {
  const folder = mkdtempSync(join(tmpdir(), "oncowire-"));
  const rows = Array.from(
    { length: 18 },
    (_, at) => `S${String(at + 1).padStart(2, "0")},${(7 * at) % 19},${at === 3 ? 0 : 1}`,
  );
  const files = [stored("counts.tsv"), stored("batches.tsv"), join(folder, "outcomes.csv")];
  writeFileSync(files[2], ["sample,os_months,os_event", ...rows].join("\n"));
  const flags = ["--file", ...files, "--batch", "batch", "--exclude", "S18"];
  const [inspected, screened] = [
    commandLine("inspect", ...flags, "--colour-by", "batch"),
    commandLine("survival", ...flags),
  ];

  await openFiles(page, files);
  await fill(page, { "Remove batch (ComBat)": "batch", "Colour by": "batch", "Samples to leave out": "S17, S18" });
  await page.getByRole("button", { name: "Leave out" }).click();
  await page.getByRole("button", { name: "Put back S17" }).click();
  await expect(fact(page, "Samples")).toHaveText("17");
  await settle(page);
  const numbers = await saved(page, page.locator("[data-name=pca]").getByRole("button", { name: "TSV" }));
  expect(numbers.toString()).toBe(inspected["pca-numbers.tsv"]);

  await run(page, "Cox screen");
  expect(await resultFile(page, "genes.tsv")).toBe(screened["genes.tsv"]);
  const recipe = await resultFile(page, "recipe.json");
  expect(JSON.parse(recipe).import).toEqual(JSON.parse(screened["recipe.json"]).import);
  expect(recipe).not.toContain("S18");
  rmSync(folder, { recursive: true });
});

test("markup in names stays text", async ({ page }) => {
  const markup = "<img src=x onerror=alert(1)>";
  const clinical = `sample,${markup}\nA,${markup}\nB,${markup}\nC,other\n`;
  await openFiles(page, [textFile(`${markup}.csv`, MATRIX.replace("MYC", markup)), textFile("b.csv", clinical)]);
  await expect(page.locator("[data-name=preview]")).toContainText(markup);
  await expect(page.locator("[data-name=pca] svg")).toContainText("<img");
  await expect(page.locator("main img")).toHaveCount(0);
});

test("files open where a worker cannot read them, as in WebKit from disk", async ({ page }) => {
  await page.goto(PAGE_URL);
  await page.locator("nav").waitFor();
  await page.workers()[0].evaluate(() => delete self.FileReaderSync.prototype.readAsArrayBuffer);
  await openFiles(page, [textFile("genes.csv", "gene,P1,P2,P3\nTP53,7.1,8.2,6.5\nMYC,9.4,9.9,10.3\n")]);
  await expect(page.locator("[data-name=preview]")).toContainText("10.3");
});

test("a clinician's one table leads to a gene's relapse curves", async ({ page }) => {
  const patient = (_, at) => [
    at + 1,
    40 + (at % 30),
    (5 + at / 20).toFixed(2),
    (9 - (at % 7) / 3).toFixed(2),
    90 - at + (at % 5) * 9,
    at % 3 ? "yes" : "no",
  ];
  const rows = [
    ["Patient", "Age", "HER2", "ESR1", "Months to relapse", "Relapse"],
    ...Array.from({ length: 60 }, patient),
  ];
  await page.goto(PAGE_URL);
  await openFiles(page, [textFile("patients.csv", rows.join("\n"))]);
  await page.getByRole("button", { name: "Continue" }).click();
  await page.getByRole("button", { name: "Does one gene or signature predict" }).click();
  await fill(page, { Gene: "HER2" });
  const curves = page.locator("figure[data-name=kaplan-meier]");
  await expect(curves).toContainText("Survival by ERBB2 expression");
  await expect(curves).toContainText("High: 30 patients, 20 events");
});
