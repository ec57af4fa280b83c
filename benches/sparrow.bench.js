import { join } from "node:path";
import { ROOT } from "../scripts/setup.js";
import { ask, DATA, openFiles, settle, studyFiles } from "../tests/browser/app.js";
import { figure, peer, timeRun, withPage } from "./harness.js";

// Random samples of the lung cohort's genes. Our times include starting the worker and preparing the regulators.
const GENES = { glmnet: 6, sparrow: 3000, lasso: 300 };

function timeLung(name, genes, unticked = []) {
  return withPage(async (page) => {
    await openFiles(page, studyFiles("tcga-luad"));
    await ask(page, name);
    for (const method of unticked) {
      await page.getByLabel(method, { exact: true }).dispatchEvent("click");
      await settle(page);
    }
    const run = await timeRun(page, name, { "Target genes": String(genes), Workers: "1" });
    return { perGene: (1000 * run.compute) / genes, megabytes: run.megabytes };
  });
}

export default async function () {
  const regulators = join(ROOT, "data/resources/regulators.tsv");
  const glmnet = peer("sparrow.R", join(DATA, "studies/tcga-luad"), regulators, GENES.glmnet);
  const sparrow = await timeLung("SPARROW", GENES.sparrow);
  const lasso = await timeLung("SPARROW's rivals", GENES.lasso, [
    "SPARROW",
    "Correlation1 and Correlation2",
    "WGCNA",
    "ARACNE",
  ]);
  return [
    figure(`cv.glmnet, ten folds, ${GENES.glmnet} genes`, glmnet, "ms/gene"),
    figure(`SPARROW, one worker, ${GENES.sparrow} genes`, sparrow.perGene, "ms/gene"),
    figure("SPARROW against cv.glmnet", glmnet / sparrow.perGene, "times", { atLeast: 80 }),
    figure(`LASSO1 and LASSO2, one worker, ${GENES.lasso} genes`, lasso.perGene, "ms/gene"),
    figure("the lassos against cv.glmnet", glmnet / lasso.perGene, "times", { atLeast: 20 }),
    figure("memory per worker, SPARROW", sparrow.megabytes, "MB", { atMost: 300 }),
    figure("memory per worker, lassos", lasso.megabytes, "MB", { atMost: 300 }),
  ];
}
