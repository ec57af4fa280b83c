import { join } from "node:path";
import { ROOT } from "../scripts/setup.js";
import { DATA, openFiles, studyFiles } from "../tests/browser/app.js";
import { figure, peer, timeRun, withPage } from "./harness.js";

const PATIENTS = 513;
const PEER_PATIENTS = 3;
/** scikit-learn's default. It meets the optimality conditions about as closely as Oncowire does. */
const TOLERANCE = 1e-4;

export default async function () {
  const network = join(ROOT, "data/resources/network_string_v12_800.tsv.gz");
  const scikit = peer("influence.py", join(DATA, "studies/tcga-luad"), network, PEER_PATIENTS, TOLERANCE);
  const ours = await withPage(async (page) => {
    await openFiles(page, studyFiles("tcga-luad"));
    return timeRun(page, "EGO", { Shuffles: "0", Workers: "1" });
  });
  const each = ours.compute / PATIENTS;
  return [
    figure(`scikit-learn, ten paths, ${PEER_PATIENTS} lung tumours on STRING`, scikit.seconds, "s/patient"),
    figure("its worst miss of optimality", 100 * scikit.violation, "% of the penalty"),
    figure(`Oncowire, one worker, first run, all ${PATIENTS}`, each, "s/patient", { atMost: 0.5 }),
    figure("against scikit-learn", scikit.seconds / each, "times", { atLeast: 50 }),
    figure("from Run to the drawn result", ours.total, "s"),
    figure("memory per worker", ours.megabytes, "MB", { atMost: 400 }),
  ];
}
