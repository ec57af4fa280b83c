// Times analyses and their views in the page, then the same recipes on the command line.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { resultFile } from "../tests/browser/app.js";
import { timeCommand, timeRun } from "./harness.js";

export const METHODS = ["DISCERN", "SPARROW", "EGO", "IDEA", "CorEx"];

/** Milliseconds from a click until the page has been painted with the answer. */
function timeClick(locator) {
  return locator.evaluate(async (element) => {
    const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const started = performance.now();
    element.click();
    do await painted();
    while (document.querySelector("[aria-busy=true]"));
    return performance.now() - started;
  });
}

/** Opens each tab of the result, and picks another row of its table there. Gives [what, milliseconds]. */
async function timeViews(page) {
  const times = [];
  const rows = page.locator(".result-body > .table .selects [aria-rowindex]");
  for (const tab of (await page.getByRole("tab").all()).reverse()) {
    const name = await tab.textContent();
    times.push([`open ${name}`, await timeClick(tab)]);
    if ((await rows.count()) > 4) times.push([`pick in ${name}`, await timeClick(rows.nth(1 + (times.length % 3)))]);
  }
  return times;
}

/**
 * A row for each of `analyses`, given as names or [name, settings]. `study` is the flags that open the page's study.
 * The command line's time includes reading the study and writing every file; the page's includes neither.
 */
export async function timeFeatures(page, analyses, study, scratch) {
  const [rows, earlier] = [[], []];
  for (const [name, settings] of analyses.map((analysis) => [analysis].flat())) {
    console.error(`Timing ${name}`);
    const { total, megabytes } = await timeRun(page, name, { ...settings, Workers: "2" });
    const views = (await timeViews(page)).sort((a, b) => b[1] - a[1]);
    const [recipe, out] = [await resultFile(page, "recipe.json"), join(scratch, String(rows.length))];
    writeFileSync(`${out}.json`, recipe);
    const inputs = recipe.includes('"expression"') ? [...study, ...earlier] : [];
    const args = ["run", `${out}.json`, ...inputs, "--threads=2", "--out", out];
    const native = await timeCommand(...args);
    if (readFileSync(join(out, "recipe.json"), "utf8") !== recipe) throw new Error(`${name} gave other bytes natively`);
    if (inputs.length > 0) earlier.push("--result", out);
    const slow = views.filter((view) => view[1] > 100).map(([what, time]) => `${what} ${Math.round(time)}`);
    rows.push({
      analysis: name,
      "page, s": Number(total.toFixed(1)),
      "command line, s": Number(native.toFixed(1)),
      "MB per worker": Math.round(megabytes),
      "median view, ms": Math.round(views[views.length >> 1]?.[1] ?? 0),
      "views over 100 ms": slow.join(", "),
    });
  }
  return rows;
}
