// The main analyses with their defaults, on a very wide and a very tall study.

import { openFiles } from "../tests/browser/app.js";
import { METHODS, timeFeatures } from "./features.js";
import { withPage, withScratch } from "./harness.js";
import { writeMutations, writeStudy } from "./studies.js";

const OTHERS = ["Cox screen", "Differential expression", "Activity", "Drivers"];

function timeStudy(genes, samples, mutations) {
  return withScratch((scratch) =>
    withPage(async (page) => {
      const files = [...writeStudy(scratch, genes, samples), writeMutations(scratch, mutations)];
      await openFiles(page, files);
      const rows = await timeFeatures(page, [...METHODS, ...OTHERS], ["--file", ...files], scratch);
      return rows.map((row) => ({ study: `${genes} x ${samples}`, ...row }));
    }),
  );
}

export default async function () {
  return [...(await timeStudy(60_000, 160, 30_000)), ...(await timeStudy(3000, 5000, 3_000_000))];
}
