import { expect, test } from "@playwright/test";
import * as app from "./app.js";
import { commandLine } from "./command-line.js";

async function choose(page, file) {
  await app.goTo(page, "Open");
  await page.getByLabel("Choose files").setInputFiles(file);
}

test("a link runs an example, and a recipe from the command line verifies on it", async ({ page }) => {
  const recipe = commandLine("survival", "--example", "simulated")["recipe.json"];
  await page.goto(`${app.PAGE_URL}#example/simulated/survival`);
  await expect(page.locator(".summary")).toContainText("of 1000 genes");
  await app.settle(page);
  await choose(page, app.textFile("recipe.json", recipe));
  await expect(page.getByText("Identical: the rerun")).toBeVisible();
  await choose(page, app.textFile("recipe.json", recipe.replace(/"expression": "./, '"expression": "x')));
  await expect(page.getByRole("alert")).toContainText("The expression input differs");
});

test("a project brings back results, views and a cancelled run", async ({ page }) => {
  await page.goto(app.PAGE_URL);
  await app.runExample(page, "Simulated study");
  const genes = await app.resultFile(page, "genes.tsv");
  await app.ask(page, "DISCERN", { Shuffles: "250", Workers: "1" });
  await app.pressRun(page);
  await expect(page.getByText("Early results")).toBeVisible();
  await page.getByRole("button", { name: "Cancel" }).click();
  await app.goTo(page, "1. DISCERN");
  await app.fill(page, { Gene: "SIM042" });

  const asked = page.waitForEvent("dialog");
  await page.evaluate(() => void setTimeout(() => location.reload()));
  expect((await asked).type()).toBe("beforeunload");
  await (await asked).dismiss();
  const project = await app.saveProject(page);
  await page.reload();

  await choose(page, project);
  await expect(page.locator("figure[data-name=network]")).toContainText("Regulators of SIM042");
  await choose(page, app.textFile(project.name, project.buffer.subarray(0, 5000)));
  await expect(page.getByRole("alert")).toContainText("damaged");
  await app.goTo(page, "1. DISCERN");
  expect(await app.resultFile(page, "genes.tsv")).toBe(genes);

  await page.getByRole("button", { name: "Go on" }).click();
  await app.settle(page);
  await app.goTo(page, "2. DISCERN");
  expect(await app.resultFile(page, "recipe.json")).toBe(
    commandLine("discern", "--example=simulated", "--shuffles=250")["recipe.json"],
  );
  expect((await app.resultFile(page, "all.zip")).startsWith("PK")).toBe(true);
});
