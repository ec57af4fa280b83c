import { join } from "node:path";
import { ROOT } from "../scripts/setup.js";
import { DATA, openFiles, studyFiles } from "../tests/browser/app.js";
import { figure, peer, seconds, timeCommand, timeRun, withPage, withScratch } from "./harness.js";

const GENES = 13_778;
const FITS_ONLY = { "Penalties (lambda)": "0.04,0.12", Shuffles: "0" };

function timeLung(settings) {
  return withPage(async (page) => {
    await openFiles(page, studyFiles("tcga-luad"));
    return timeRun(page, "DISCERN", settings);
  });
}

/** Milliseconds per gene, by condition and peer. */
function timePeers(scratch) {
  const times = peer("lasso.py", join(DATA, "studies/tcga-luad"), join(ROOT, "data/resources/regulators.tsv"), scratch);
  times.tumour.glmnet = peer("lasso.R", join(scratch, "tumour"), 513, 0.04);
  times.normal.glmnet = peer("lasso.R", join(scratch, "normal"), 59, 0.12);
  return times;
}

export default async function () {
  const peers = await withScratch(timePeers);
  const fastest = Math.min(...Object.values(peers.tumour)) + Math.min(...Object.values(peers.normal));
  const one = await timeLung({ ...FITS_ONLY, Workers: "1" });
  const two = await timeLung({ ...FITS_ONLY, Workers: "2" });
  const whole = await timeLung({ Workers: "2" });
  const fits = ["discern", "--file", ...studyFiles("tcga-luad"), "--lambda=0.04,0.12", "--shuffles=0", "--threads=1"];
  const native = await withScratch((scratch) => timeCommand(...fits, "--out", join(scratch, "fits")));
  const scikit = peers.tumour["scikit-learn"] + peers.normal["scikit-learn"];
  const opening = await withPage((page) =>
    seconds(() => page.reload().then(() => page.getByText("Choose files").waitFor())),
  );
  return [
    ...Object.keys(peers.tumour).map((name) =>
      figure(`${name}, both fits`, peers.tumour[name] + peers.normal[name], "ms/gene"),
    ),
    figure("Oncowire, one worker, first run", (1000 * one.compute) / GENES, "ms/gene"),
    figure("against the fastest peer of each fit", (fastest * GENES) / 1000 / one.compute, "times", { atLeast: 40 }),
    figure("the command line, one thread, reading and writing included", native, "s"),
    figure("the command line against scikit-learn", (scikit * GENES) / 1000 / native, "times", { atLeast: 60 }),
    figure("two workers against one", one.compute / two.compute, "times", { atLeast: 1.7 }),
    figure("whole default analysis, two workers", whole.total, "s", { atMost: 20 }),
    figure("memory per worker", whole.megabytes, "MB", { atMost: 300 }),
    figure("page ready for input", opening, "s", { atMost: 1 }),
  ];
}
