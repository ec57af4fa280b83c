import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { fill, openFiles, openTab, studyFiles } from "../tests/browser/app.js";
import { figure, peer, timeRun, withPage, withScratch } from "./harness.js";

const GENES = 13_778;
const NET_GENES = 2000;
const lines = (bytes) => bytes.toString().trim().split("\n");

/** Every sixth gene of the lung cohort, up to 2,000, with one patient in twenty set aside for testing. */
function writeSmallStudy(folder) {
  const [expression, clinical] = studyFiles("tcga-luad").map((path) => readFileSync(path));
  const genes = lines(gunzipSync(expression)).filter((_, at) => at % 6 === 0 && at <= 6 * NET_GENES);
  const parts = lines(clinical).map((line, at) => `${line}\t${at === 0 ? "part" : at % 20 ? "train" : "test"}`);
  return Object.entries({ "expression.tsv": genes, "clinical.tsv": parts }).map(([name, rows]) => {
    writeFileSync(join(folder, name), `${rows.join("\n")}\n`);
    return join(folder, name);
  });
}

/** The median milliseconds from moving the cut's slider to the redrawn view. */
async function timeSlider(page) {
  await openTab(page, "Gene");
  await fill(page, { Split: "moved" });
  const times = await page.getByLabel("Low group (%)").evaluate(async (slider) => {
    const [panel, times] = [slider.closest("[role=tabpanel]"), []];
    for (let percent = 20; percent < 75; percent += 5) {
      const started = performance.now();
      const redrawn = new Promise((resolve) => {
        const observer = new MutationObserver(() => panel.ariaBusy === "true" || resolve(observer.disconnect()));
        observer.observe(panel, { attributeFilter: ["aria-busy"] });
      });
      slider.value = percent;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      await redrawn;
      times.push(performance.now() - started);
    }
    return times;
  });
  return times.toSorted((a, b) => a - b)[times.length >> 1];
}

export default () => withScratch(measure);

async function measure(scratch) {
  const small = writeSmallStudy(scratch);
  const [screen, slider] = await withPage(async (page) => {
    await openFiles(page, studyFiles("tcga-luad"));
    return [await timeRun(page, "Cox screen", { Workers: "1" }), await timeSlider(page)];
  });
  const [whole, usual] = await withPage(async (page) => {
    await openFiles(page, small);
    const settings = { "Cohorts by": "part", "Genes offered": "2000", "Compare with a known signature": false };
    const time = (isWhole) => timeRun(page, "Prognosis", { ...settings, "Try every penalty": isWhole, Workers: "1" });
    return [await time(true), await time(false)];
  });
  const [coxph, glmnet] = ["screen", "net"].map((work) => peer("survival.R", work, ...small));
  const [theirs, ours] = [coxph.seconds / coxph.genes, screen.compute / GENES];
  return [
    figure("coxph.fit in a loop, 2,000 genes", 1000 * theirs, "ms/gene"),
    figure("Cox screen, one worker, first run", 1000 * ours, "ms/gene"),
    figure("against coxph.fit", theirs / ours, "times", { atLeast: 4 }),
    figure("cv.glmnet, 2,000 genes, ten folds", glmnet.seconds, "s"),
    figure("elastic-net Cox, all 100 penalties, one worker, first run", whole.compute, "s"),
    figure("against cv.glmnet", glmnet.seconds / whole.compute, "times", { atLeast: 5 }),
    figure("the same, giving up on penalties that overfit (the default)", usual.compute, "s"),
    figure("redraw after moving a split", slider, "ms", { atMost: 100 }),
  ];
}
