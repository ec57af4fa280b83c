// SPARROW on the command line beside GRNBoost2, the fastest rival for its job. Each regulator of lung is a target.

import { join } from "node:path";
import { ROOT } from "../scripts/setup.js";
import { DATA } from "../tests/browser/app.js";
import { figure, peer, timeCommand, withScratch } from "./harness.js";

export default function () {
  return withScratch(async (scratch) => {
    const [matrix, regulators] = [join(scratch, "matrix.tsv"), join(ROOT, "data/resources/regulators.tsv")];
    const boosting = peer("grnboost.py", join(DATA, "studies/tcga-luad"), regulators, matrix);
    const sparrow = await timeCommand("sparrow", "--expression", matrix, "--threads=1", "--out", join(scratch, "out"));
    return [
      figure("rustscenic, one thread", boosting, "s"),
      figure("SPARROW, one thread, reading and writing included", sparrow, "s"),
      figure("SPARROW against rustscenic", boosting / sparrow, "times", { atLeast: 40 }),
    ];
  });
}
