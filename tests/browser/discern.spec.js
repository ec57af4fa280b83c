import { expect, test } from "@playwright/test";
import * as app from "./app.js";
import { commandLine } from "./command-line.js";

test.beforeEach(({ page }) => page.goto(app.PAGE_URL));

const geneTable = (page) => page.locator(".result-body > .table");
const figure = (page, name) => page.locator(`figure[data-name=${name}]`);

test("an example gives linked views that can be saved", async ({ page }) => {
  await app.runExample(page, "Simulated study");
  await expect(page.getByText("these genes and patients do not exist")).toBeVisible();

  await geneTable(page).getByRole("button", { name: "score" }).click();
  await expect(geneTable(page).getByRole("row").nth(1).getByRole("gridcell").nth(1)).toHaveText("1000");
  await geneTable(page).getByRole("searchbox").fill("sim123");
  await geneTable(page).getByRole("gridcell", { name: "SIM123" }).click();
  await expect(figure(page, "network")).toContainText("Regulators of SIM123");
  await expect(figure(page, "kaplan-meier")).toContainText(/SIM123[^]*azard ratio[^]*og-rank p[^]*at risk/);

  const save = (name, format) => app.saved(page, figure(page, name).getByRole("button", { name: format }));
  for (const name of ["network", "kaplan-meier"])
    expect((await save(name, "PNG")).subarray(1, 4).toString()).toBe("PNG");
  const before = await save("network", "SVG");
  const canvas = figure(page, "network").locator(".network");
  await canvas.hover();
  const box = await canvas.locator("circle").last().boundingBox();
  await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2);
  await page.mouse.down();
  await page.mouse.move(box.x + 60, box.y + 40, { steps: 5 });
  await page.mouse.up();
  expect((await save("network", "SVG")).equals(before), "a dragged node moves in the saved figure").toBe(false);

  await app.openTab(page, "Known genes");
  await expect(figure(page, "roc")).toContainText(/AUC (0\.9[5-9]|1\.0)/);
  await page.getByRole("button", { name: "Add your own gene list" }).first().click();
  await page.getByRole("dialog").getByRole("textbox").fill("REG001, REG002\nREG003");
  await page.getByRole("button", { name: "Use pasted text" }).click();
  await expect(figure(page, "roc")).toContainText("Pasted gene list");
});

test("one worker, two workers and the command line give the same bytes", async ({ page }) => {
  const expected = commandLine("discern", "--example", "simulated");
  await app.runExample(page, "Simulated study");
  for (const Workers of ["1", "2"]) {
    await app.run(page, "DISCERN", { Workers });
    for (const name of ["genes.tsv", "regulators.tsv", "recipe.json", "report.html"]) {
      expect((await app.resultFile(page, name)) === expected[name], name).toBe(true);
    }
  }
});

test("the lung cohort gives the command line's bytes", async ({ page }) => {
  test.skip(!app.DATA, "needs ONCOWIRE_DATA");
  const [expression, clinical] = app.studyFiles("tcga-luad");
  await app.openFiles(page, [expression, clinical]);
  await app.run(page, "DISCERN", { "Penalties (lambda)": "0.1,0.25", Shuffles: "2" });
  const expected = commandLine(
    "discern",
    "--expression",
    expression,
    "--clinical",
    clinical,
    "--lambda=0.1,0.25",
    "--shuffles=2",
  );
  expect(await app.resultFile(page, "recipe.json")).toBe(expected["recipe.json"]);
  await expect(figure(page, "kaplan-meier")).toContainText("252");
});

test("scores appear while the shuffles go on, and cancel keeps them", async ({ page }) => {
  await app.runExample(page, "Simulated study");
  await app.ask(page, "DISCERN", { Shuffles: "100000" });
  await app.pressRun(page);
  await expect(page.getByText("Early results")).toBeVisible();
  await expect(page.locator(".time-left")).toContainText("left");
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByText("this result is partial")).toBeVisible();
  await expect(geneTable(page).getByRole("row").nth(1)).toContainText("SIM");
  await expect.poll(() => page.workers().length).toBe(1);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

/** Makes every later call of the worker trap, as running out of memory does, until `mended`. */
const sabotage = (worker) =>
  worker.evaluate(() => {
    const send = (self.mended = self.postMessage);
    const trap = new Uint8Array([
      0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 8, 1, 0, 10, 5, 1, 3, 0, 0, 11,
    ]);
    self.postMessage = (reply) =>
      "error" in reply ? send.call(self, reply) : new WebAssembly.Instance(new WebAssembly.Module(trap));
  });

test("failures give a message, and the study and results survive", async ({ page }) => {
  await app.runExample(page, "Simulated study");
  const first = await app.resultFile(page, "genes.tsv");
  const alert = page.getByRole("alert");

  await app.ask(page, "DISCERN", { Regulators: "regulators" });
  await app.pressRun(page);
  await expect(alert).toContainText("None of the 3166 regulators");

  await app.ask(page, "DISCERN", { Regulators: "simulated-regulators.tsv", Shuffles: "100000", Workers: "1" });
  await app.pressRun(page);
  await expect(page.getByText("Early results")).toBeVisible();
  await sabotage(page.workers()[1]);
  await expect(alert).toContainText("lack of memory");

  // The engine itself really runs out: its memory is grown to the limit, and it is asked to open a large study.
  await page.workers()[0].evaluate(() => self.memory.grow(65536 - self.memory.buffer.byteLength / 65536));
  await app.goTo(page, "Open");
  const row = "\t1.5\t2.5".repeat(1000);
  const header = Array.from({ length: 2000 }, (_, at) => `\tS${at}`).join("");
  const matrix = `gene${header}\n` + Array.from({ length: 5000 }, (_, at) => `G${at}${row}\n`).join("");
  await page.getByLabel("Choose files").setInputFiles(app.textFile("large.tsv", matrix));
  await expect(alert).toContainText("memory");
  await expect(page.getByText("Reading the files")).toHaveCount(0);

  await app.goTo(page, "1. DISCERN");
  expect(await app.resultFile(page, "genes.tsv")).toBe(first);
  await app.run(page, "DISCERN", { Shuffles: "100" });
  expect(await app.resultFile(page, "genes.tsv")).toBe(first);
});
