import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import * as app from "./app.js";
import { PROGRAM } from "./command-line.js";

/** The same views serve every method, so each is checked once. */
const SHARED_TABS = ["Survival", "Known genes", "Enrichment", "Compare"];

async function seriousFaults(page) {
  const { violations } = await new AxeBuilder({ page }).exclude("svg *").options({ iframes: false }).analyze();
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  return serious.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 120)}`);
}

/** Labels of figures that cover each other, or reach beyond their figure. */
function badLabels() {
  return [...document.querySelectorAll("figure svg")].flatMap((svg) => {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")].map((text) => [
      text.textContent.trim(),
      text.getBoundingClientRect(),
    ]);
    const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
    // A line's box is taller than its letters.
    const meet = (a, b) => Math.min(shared(a, b, "left", "right"), shared(a, b, "top", "bottom")) > frame.width / 200;
    return labels.flatMap(([name, box], index) => [
      ...labels.slice(0, index).flatMap(([other, second]) => (meet(box, second) ? `"${name}" covers "${other}"` : [])),
      ...(box.left < frame.left - 1 || box.right > frame.right + 1 ? [`"${name}" is clipped`] : []),
    ]);
  });
}

test("every screen and view of all five methods is accessible, and no label is covered", async ({ page }) => {
  test.slow();
  const faults = [];
  const check = async (place) => {
    await app.settle(page);
    const found = [...(await seriousFaults(page)), ...(await page.evaluate(badLabels))];
    faults.push(...found.map((fault) => `${place}: ${fault}`));
  };
  await page.goto(`${app.PAGE_URL}#example/simulated/all`);
  await expect(page.getByRole("heading", { name: "Findings" }).first()).toBeVisible({ timeout: 240_000 });
  const seen = new Set();
  for (const [index, step] of (await page.locator("nav button").all()).entries()) {
    // Light on a laptop and dark on a tablet take turns.
    await page.emulateMedia({ colorScheme: index % 2 ? "dark" : "light" });
    await page.setViewportSize(index % 2 ? { width: 820, height: 1180 } : { width: 1440, height: 900 });
    await step.click();
    await check(await step.textContent());
    for (const name of (await page.getByRole("tab").allTextContents()).slice(1)) {
      if (seen.has(name) && SHARED_TABS.includes(name)) continue;
      seen.add(name);
      await app.openTab(page, name);
      await check(`${await step.textContent()}, ${name}`);
    }
  }
  expect([...seen]).toEqual(expect.arrayContaining([...SHARED_TABS, "Checks", "Cohort", "Hierarchy", "Agreement"]));
  expect(faults).toEqual([]);
});

test("tables, tabs, figures and menus work by keyboard", async ({ page }) => {
  await page.goto(`${app.PAGE_URL}#example/simulated/survival`);
  const grid = page.locator(".fills [role=grid]");
  await grid.press("ArrowDown");
  const second = await grid.locator("[aria-rowindex='3'] > div").first().textContent();
  await expect(page.locator("figure").first()).toContainText(second);

  await page.locator("figure .paper").first().press("ArrowRight");
  await expect(page.locator(".read-out")).toBeVisible();
  await page.getByRole("tab").first().press("ArrowRight");
  await expect(page.getByRole("tab").nth(1)).toBeFocused();
  await expect(page.getByRole("tab").nth(1)).toHaveAttribute("aria-selected", "true");

  await page.getByText("Download", { exact: true }).press("Enter");
  await expect(page.getByRole("button", { name: "recipe.json" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: "recipe.json" })).toBeHidden();
});

test("closing a result leaves the others their numbers, also in a project", async ({ page }) => {
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto(`${app.PAGE_URL}#example/simulated/survival`);
  await page.locator(".result").waitFor();
  await app.run(page, "Cox screen", { Seed: "2" });
  const recipe = await app.resultFile(page, "recipe.json");
  await app.goTo(page, "1. Cox screen");
  await page.getByRole("button", { name: "Close" }).click();
  const project = await app.saveProject(page);
  await page.reload();
  await page.getByLabel("Choose files").setInputFiles(project);
  await expect(page.locator("nav .divider ~ button")).toHaveText(["2. Cox screen Simulated study"]);
  await app.goTo(page, "2. Cox screen");
  expect(await app.resultFile(page, "recipe.json")).toBe(recipe);
});

test("a job too large for a browser is refused with a command that runs it", async ({ page }) => {
  const range = (length) => Array.from({ length }, (_, index) => index);
  const row = (name, cell) => [name, ...range(40).map(cell)].join("\t");
  const genes = range(15_000).map((gene) =>
    row(`NOVEL${gene}`, (at) => (8 + Math.sin((gene + 1) * at * at)).toFixed(3)),
  );
  const path = test.info().outputPath("it's $HOME.tsv");
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, [row("gene", (at) => `S${at}`), ...genes].join("\n"));
  await page.addInitScript(() => Object.defineProperty(navigator, "deviceMemory", { value: 0.25 }));
  await page.goto(app.PAGE_URL);
  await app.openFiles(page, [path]);
  await app.ask(page, "CorEx", { Genes: "15000", Starts: "50" });
  await app.pressRun(page);
  await expect(page.getByRole("alert")).toContainText(/needs about \d+ MB/);

  const command = (await page.getByRole("alert").locator("p").textContent()).split("\n").at(-1);
  const script = `${command.replace("oncowire", '"$0"')} --recipe-only --out plan && cat plan/recipe.json`;
  const recipe = JSON.parse(execFileSync("sh", ["-c", script, PROGRAM], { cwd: dirname(path) }));
  expect([recipe.analysis, recipe.settings.genes, recipe.settings.starts]).toEqual(["corex", "15000", "50"]);
});
