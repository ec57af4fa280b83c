// Not a timing, but too slow for the tests: DISCERN on the lung cohort with its group labels shuffled.

import { readFileSync } from "node:fs";
import { createHash } from "node:crypto";
import { openFiles, resultFile, run, studyFiles, textFile } from "../tests/browser/app.js";
import { figure, withPage } from "./harness.js";

const RUNS = [...Array(10).keys()];
const cells = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => line.split("\t"));

/** The clinical table with one column of shuffled labels for each run. */
function shuffledLabels(path) {
  const [header, ...rows] = cells(readFileSync(path, "utf8"));
  const shuffled = (run) => {
    const key = (row) => createHash("sha256").update(`${run} ${row[0]}`).digest("hex");
    return rows
      .toSorted((a, b) => key(a).localeCompare(key(b)))
      .map((row) => (row[header.indexOf("group")] === "normal" ? "few" : "many"));
  };
  const columns = RUNS.map(shuffled);
  const lines = rows.map((row, at) => [row[0], ...columns.map((column) => column[at])]);
  return [["sample", ...RUNS.map((run) => `run${run}`)], ...lines].map((line) => line.join("\t")).join("\n");
}

export default () =>
  withPage(async (page) => {
    const [expression, clinical] = studyFiles("tcga-luad");
    await openFiles(page, [
      textFile("expression.tsv.gz", readFileSync(expression)),
      textFile("clinical.tsv", shuffledLabels(clinical)),
    ]);
    let quietRuns = 0;
    const shares = [0, 0, 0, 0, 0];
    for (const index of RUNS) {
      await run(page, "DISCERN", {
        "Group by": `run${index}`,
        "Penalties (lambda)": "0.04,0.12",
        Shuffles: "40",
        Seed: String(index),
      });
      const [header, ...rows] = cells(await resultFile(page, "genes.tsv"));
      const value = (row, name) => Number(row[header.indexOf(name)]);
      quietRuns += rows.every((row) => value(row, "q") >= 0.05);
      rows.sort((a, b) => value(a, "r2_case") - value(b, "r2_case"));
      rows.forEach(
        (row, at) =>
          (shares[Math.floor((5 * at) / rows.length)] += ((value(row, "p") < 0.05) * 500) / rows.length / RUNS.length),
      );
    }
    return [
      figure("runs of 10 that call nothing", quietRuns, "runs", { atLeast: 9 }),
      ...shares.map((share, fifth) => figure(`p < 0.05 in fifth ${fifth + 1} of fit`, share, "%")),
    ];
  });
