// From choosing the files to the drawn review screen, each time in a new browser.

import { closeSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { studyFiles } from "../tests/browser/app.js";
import { figure, peer, withPage, withScratch } from "./harness.js";

const GENES = 20_000;
const middle = (values) => values.toSorted((a, b) => a - b)[1];

/** Timed in the page, since polling from outside takes a core and ends late. */
function startClock() {
  let started;
  document.addEventListener("change", () => (started = performance.now()), true);
  window.elapsed = new Promise((resolve, reject) => {
    const stop = () => resolve((performance.now() - started) / 1000);
    new MutationObserver(() => {
      if (document.querySelector("[data-name=pca]")) requestAnimationFrame(() => setTimeout(stop));
      const problem = document.querySelector("[role=alert], .doubts");
      if (problem) reject(new Error(problem.textContent));
    }).observe(document.body, { childList: true, subtree: true });
  });
}

function open(files) {
  return withPage(async (page) => {
    await page.getByLabel("Choose files").waitFor({ state: "attached" });
    await page.evaluate(startClock);
    await page.getByLabel("Choose files").setInputFiles(files);
    const time = await page.evaluate(() => window.elapsed);
    return { time, bytes: await page.workers()[0].evaluate(() => self.memory.buffer.byteLength) };
  });
}

/** Each row is a window on one long list of random values, which is quick to write. */
function writeMatrix(path, samples) {
  const cells = Buffer.from(Array.from({ length: 1e6 }, () => `\t${(9.99 * Math.random()).toFixed(3)}`).join(""));
  const file = openSync(path, "w");
  writeSync(file, ["gene", ...Array.from({ length: samples }, (_, sample) => `S${sample}`)].join("\t"));
  for (let gene = 0; gene < GENES; gene++) {
    writeSync(file, `\nGENE${gene}`);
    writeSync(file, cells, 6 * Math.floor(Math.random() * (1e6 - samples)), 6 * samples);
  }
  closeSync(file);
}

function openRandom(samples) {
  return withScratch((folder) => {
    writeMatrix(join(folder, "matrix.tsv"), samples);
    return open([join(folder, "matrix.tsv")]);
  });
}

export default async function () {
  const lung = studyFiles("tcga-luad");
  const ours = middle([await open(lung), await open(lung), await open(lung)].map((run) => run.time));
  const pandas = middle(peer("import-pandas.py", lung[0]));
  const [quarter, whole] = [await openRandom(1250), await openRandom(5000)];
  return [
    figure("Lung cohort to the review screen, median of 3", ours, "s"),
    figure("pandas.read_csv of its matrix, median of 3", pandas, "s"),
    figure("Speed against pandas", pandas / ours, "times", { atLeast: 1 }),
    figure("20,000 genes by 1,250 samples", quarter.time, "s"),
    figure("20,000 genes by 5,000 samples", whole.time, "s"),
    figure("Time for each value, larger over smaller", whole.time / quarter.time / 4, "times", { atMost: 1.2 }),
    figure("Peak memory over the 32-bit matrix", whole.bytes / (4 * GENES * 5000), "times", { atMost: 3 }),
  ];
}
