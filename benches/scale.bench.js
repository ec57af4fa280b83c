// The five methods and the Cox screen with their defaults, on a very wide and a very tall study.

import { openFiles } from "../tests/browser/app.js";
import { METHODS, timeFeatures } from "./features.js";
import { withPage, withScratch } from "./harness.js";
import { writeStudy } from "./studies.js";

function timeStudy(genes, samples) {
  return withScratch((scratch) =>
    withPage(async (page) => {
      const files = writeStudy(scratch, genes, samples);
      await openFiles(page, files);
      const rows = await timeFeatures(page, [...METHODS, "Cox screen"], ["--file", ...files], scratch);
      return rows.map((row) => ({ study: `${genes} x ${samples}`, ...row }));
    }),
  );
}

export default async function () {
  return [...(await timeStudy(60_000, 160)), ...(await timeStudy(3000, 5000))];
}
