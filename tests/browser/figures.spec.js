import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "@playwright/test";
import { PAGE } from "../../scripts/page.js";
import * as app from "./app.js";
import { commandLine } from "./command-line.js";

const figure = (page, name) => page.locator(`figure[data-name=${name}]`);
const button = (place, name) => place.getByRole("button", { name, exact: true });

function scratch(name, bytes) {
  const path = test.info().outputPath(name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, bytes);
  return path;
}

async function pin(page, name, sheet) {
  await figure(page, name).getByText("Pin", { exact: true }).click();
  await figure(page, name).getByRole("button", { name: sheet }).click();
  await app.settle(page);
}

test("a figure is edited, pinned, kept in the project and replayed by the command line", async ({ page }) => {
  await page.goto(app.PAGE_URL);
  await app.runExample(page, "Simulated study");
  const curves = figure(page, "kaplan-meier");
  await button(curves, "Edit").click();
  // Each click also ends the typing before it.
  await curves.getByLabel("Title").fill("Survival <by> β");
  await button(curves, "One column").click();
  await curves.getByLabel("Name of High").fill("Upper half");
  await button(curves, "Move High up").click();
  await curves.getByLabel("Across to").fill("-5");
  await curves.getByLabel("Across to").press("Enter");
  await expect(curves.getByRole("alert")).toContainText("An axis must end above its start");
  await curves.getByLabel("Across to").fill("36");
  const edited = (await app.saved(page, button(curves, "SVG"))).toString();
  expect(edited).toMatch(/width="89.00mm"[^]*Survival &lt;by&gt; β[^]*Upper half: [^]*Low: [^]*\n36\n/);

  await pin(page, "kaplan-meier", "To a new figure");
  await pin(page, "network", "To figure 1");
  await app.openTab(page, "Known genes");
  await pin(page, "roc", "To figure 1");
  await app.goTo(page, "Figures (3)");
  await button(page.getByRole("group", { name: "Panel b" }), "Earlier").click();
  const sheet = page.getByRole("region", { name: "Figure 1" });
  await expect(sheet.locator(".legend")).toContainText(
    /\(a\) Regulators[^]*\(b\) Survival <by> β[^]*patients[^]*log-rank p/,
  );
  const svg = (await app.saved(page, button(sheet, "SVG"))).toString();

  const pdf = await app.saved(page, button(sheet, "PDF"));
  const files = [scratch("sheet.pdf", pdf), scratch("sheet.png", await app.saved(page, button(sheet, "PNG")))];
  const compared = JSON.parse(execFileSync(".venv/bin/python", ["tests/browser/compare_pdf.py", ...files]));
  expect(compared).toMatchObject({ problems: [], isEmbedded: true, dpi: 600, pixelsAcross: 4323 });
  expect(compared.text).toContain("Survival <by> β");
  expect(compared.differingShare).toBeLessThan(0.001);

  const project = await app.saveProject(page);
  const path = scratch(project.name, project.buffer);
  expect(commandLine("figures", path)).toMatchObject({ "figure-1.svg": svg, "result-1/kaplan-meier.svg": edited });
  expect(commandLine("figures", path, "--format", "pdf")["figure-1.pdf"]).toBe(pdf.toString());
  await page.reload();
  await page.getByLabel("Choose files").setInputFiles(project);
  await expect(sheet.locator(".legend")).toContainText("Survival <by> β");
  await app.goTo(page, "1. DISCERN");
  await app.openTab(page, "Gene");
  await expect(curves.locator("svg")).toContainText("Upper half");
});

test("typing outlasts the redraw of an earlier change, and so does the click that ends it", async ({ page }) => {
  await page.goto(app.PAGE_URL);
  await app.runExample(page, "Simulated study");
  const curves = figure(page, "kaplan-meier");
  await button(curves, "Edit").click();
  const height = curves.getByLabel("Plot height");
  const firstHeight = await curves.locator("svg").getAttribute("height");
  // All in one turn of the page, so that the engine answers the first number while the second is being typed.
  await height.evaluate((input) => {
    const send = (text, type) => Object.assign(input, { value: text }).dispatchEvent(new Event(type));
    input.focus();
    send("50", "input");
    send("50", "change");
    send("90", "input");
  });
  await expect(curves.locator("svg")).not.toHaveAttribute("height", firstHeight);
  await app.settle(page);
  await expect(height).toHaveValue("90");

  const narrow = button(curves, "One column");
  await narrow.hover();
  const { y } = await narrow.boundingBox();
  await page.mouse.down();
  await expect.poll(async () => Math.abs((await narrow.boundingBox()).y - y)).toBeGreaterThan(50);
  await page.mouse.up();
  await expect(narrow).toHaveAttribute("aria-pressed", "true");
  await expect(height).toHaveValue("90");
});

test("after a bad number is corrected, the first click on Run works", async ({ page }) => {
  await page.goto(`${app.PAGE_URL}#example/simulated/survival`);
  await page.locator(".result").waitFor();
  await app.ask(page, "Cox screen", { Seed: "many" });
  const run = button(page, "Run");
  await expect(run).toBeDisabled();
  await page.getByLabel("Seed", { exact: true }).selectText();
  await page.keyboard.type("123", { delay: 40 });
  await app.settle(page);
  await run.scrollIntoViewIfNeeded();
  const { x, y } = await run.boundingBox();
  await page.mouse.click(x + 10, y + 10, { delay: 60 });
  await expect(page.getByRole("navigation")).toContainText("2. Cox screen");
  await app.settle(page);
  expect(JSON.parse(await app.resultFile(page, "recipe.json")).settings.seed).toBe("123");
});

test("the page carries its notices, and no style that the oldest browsers lack", async ({ page }) => {
  await page.goto(app.PAGE_URL);
  await page.getByText("Licences and third-party notices").click();
  await expect(page.locator(".notices pre")).toContainText(/STRING[^]*SIL OPEN FONT LICENSE[^]*preact[^]*plotters/);
  const style = readFileSync(PAGE, "utf8").match(/<style>([^]*?)<\/style>/)[1];
  const tooNew = /@media[^{]*[<>]|:has\(|@container|@layer|color-mix\(|light-dark\(|subgrid|\d[dsl]v[hw]|[{;}]&/g;
  expect(style.match(tooNew)).toBeNull();
});
