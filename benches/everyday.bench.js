import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { ROOT } from "../scripts/setup.js";
import { ask, goTo, openFiles, pressRun, settle, studyFiles } from "../tests/browser/app.js";
import { figure, peer, seconds, withPage, withScratch } from "./harness.js";

const GENES = ["TP63", "EGFR", "MYC", "CD3D", "KRAS", "NKX2-1", "TP53", "SFTPC", "STAT3"];

/** Counts of the lung cohort's size, made from its log values. */
function writeCounts(folder) {
  const [expression] = studyFiles("tcga-luad");
  const [header, ...rows] = gunzipSync(readFileSync(expression)).toString().trim().split("\n");
  const count = (cell, column) => (column === 0 ? cell : Math.round(30 * 2 ** Number(cell)));
  const path = join(folder, "counts.tsv");
  writeFileSync(path, [header, ...rows.map((row) => row.split("\t").map(count).join("\t"))].join("\n"));
  return path;
}

/** Seconds from Run to the drawn result, and those that the engine took from planning to the finished findings. */
async function timeAnalysis(page, name, settings) {
  await ask(page, name, settings);
  await page.evaluate(() => {
    const post = (window.plainPost ??= Worker.prototype.postMessage);
    const span = (window.span = {});
    Worker.prototype.postMessage = function (...parts) {
      const message = JSON.stringify(parts[0]);
      if (message.includes('"planAnalysis"')) span.first ??= performance.now();
      if (message.includes('"outline"')) span.last ??= performance.now();
      post.apply(this, parts);
    };
  });
  const total = await seconds(async () => {
    await pressRun(page);
    await page.locator(".result figure").first().waitFor();
    await settle(page);
  });
  return { total, compute: await page.evaluate(() => (window.span.last - window.span.first) / 1000) };
}

/** The median milliseconds from Enter in the search box to the drawn page. */
async function timeGenePages(page) {
  const times = [];
  for (const gene of GENES) {
    await page.getByLabel("Find a page").fill(gene);
    await page.getByRole("option").first().waitFor({ state: "attached" });
    const time = page.getByLabel("Find a page").evaluate(async (box) => {
      const panel = document.querySelector("[role=tabpanel]");
      const started = performance.now();
      const redrawn = new Promise((resolve) => {
        const observer = new MutationObserver(() => panel.ariaBusy === "true" || resolve(observer.disconnect()));
        observer.observe(panel, { attributeFilter: ["aria-busy"] });
      });
      box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
      await redrawn;
      // Reading a size lays the page out.
      return panel.scrollHeight && performance.now() - started;
    });
    times.push(await time);
  }
  return times.toSorted((a, b) => a - b)[times.length >> 1];
}

export default () => withScratch(measure);

async function measure(scratch) {
  const [expression, clinical] = studyFiles("tcga-luad");
  const counts = writeCounts(scratch);
  const voom = await withPage(async (page) => {
    await openFiles(page, [counts, clinical]);
    return timeAnalysis(page, "Differential expression", {});
  });
  const ofLogs = await withPage(async (page) => {
    await openFiles(page, [expression, clinical]);
    const activity = await timeAnalysis(page, "Activity", { "Gene sets": "" });
    const trend = await timeAnalysis(page, "Differential expression", {});
    const firstPage = await seconds(async () => {
      await goTo(page, "Explore");
      await page.locator('figure[data-name="expression"]').waitFor();
    });
    await settle(page);
    return { activity, trend, firstPage, genePage: await timeGenePages(page) };
  });
  const limma = peer("voom.R", counts, expression, clinical);
  const networks = ["regulons_collectri", "pathways_progeny"].map((name) =>
    join(ROOT, `data/resources/${name}.tsv.gz`),
  );
  const decoupler = peer("activity.py", expression, ...networks);
  return [
    figure("limma-voom, 13,778 genes by 572 samples", limma.voom, "s"),
    figure("differential on counts, first run", voom.compute, "s"),
    figure("the same, until its views are drawn", voom.total, "s"),
    figure("against limma-voom", limma.voom / voom.compute, "times", { atLeast: 10 }),
    figure("limma-trend", limma.trend, "s"),
    figure("differential on log values", ofLogs.trend.compute, "s"),
    figure("decoupler, regulators and pathways", decoupler.seconds, "s"),
    figure("activity, first run", ofLogs.activity.compute, "s"),
    figure("the same, until its views are drawn", ofLogs.activity.total, "s"),
    figure("against decoupler", decoupler.seconds / ofLogs.activity.compute, "times", { atLeast: 5 }),
    figure("the first gene's page, which unpacks the resources", 1000 * ofLogs.firstPage, "ms"),
    figure("each further gene's page", ofLogs.genePage, "ms", { atMost: 100 }),
  ];
}
