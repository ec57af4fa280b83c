import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { openFiles, runExample, studyFiles, textFile } from "../tests/browser/app.js";
import { figure, timeRun, withPage } from "./harness.js";

const PAPER = { samples: 420, genes: 5371, factors: 200 };
/** The two products, X'Q and (X squared)'Q, over three states. */
const PRODUCT_FLOPS = 2 * 2 * 3 * PAPER.samples * PAPER.genes * PAPER.factors;
/** Runs that are compared with each other stop after this many iterations. */
const SHORT = 8;

/** The first lung tumours, as a matrix without a clinical table. */
function lungTumours(count) {
  const cells = (text) =>
    text
      .toString()
      .trimEnd()
      .split("\n")
      .map((line) => line.split("\t"));
  const [matrixPath, clinicalPath] = studyFiles("tcga-luad");
  const [matrix, clinical] = [cells(gunzipSync(readFileSync(matrixPath))), cells(readFileSync(clinicalPath))];
  const tumours = clinical.filter((row) => row[clinical[0].indexOf("group")] === "tumour").slice(0, count);
  const columns = [0, ...tumours.map((row) => matrix[0].indexOf(row[0]))];
  return textFile("expression.tsv", matrix.map((row) => columns.map((at) => row[at]).join("\t")).join("\n"));
}

/** One start of the first layer. Gives the mean seconds of an iteration, from the times at which stages begin. */
async function timeIterations(page, { genes, factors }, iterations, workers) {
  await page.evaluate(() => {
    window.stages = [];
    window.post ??= Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message, ...rest) {
      const task = message.args?.[0];
      if (typeof task === "string" && /FindLinks|DescribeFactors/.test(task)) window.stages.push(performance.now());
      return window.post.call(this, message, ...rest);
    };
  });
  const { megabytes } = await timeRun(page, "CorEx", {
    Genes: `${genes}`,
    "Factors in each layer": `${factors}`,
    Iterations: `${iterations}`,
    Starts: "1",
    "Shuffled null": false,
    Workers: `${workers}`,
  });
  const starts = (await page.evaluate(() => window.stages)).filter((_, index) => index % workers === 0);
  const mean = (first, last) => (starts[last] - starts[first]) / (last - first) / 1000;
  const engine = await page.workers()[0].evaluate(() => self.memory.buffer.byteLength / 1e6);
  return { whole: mean(0, starts.length - 1), steady: mean(2, SHORT), megabytes: workers * megabytes + engine };
}

/** A WebAssembly module whose function `tile` is the bare inner kernel of an unfused 4 x 8 product. */
function tileKernel(depth) {
  const number = (value) => [(value & 127) | 128, ((value >> 7) & 127) | 128, value >> 14];
  const sized = (...bytes) => [...number(bytes.flat(9).length), bytes];
  const [get, set, tee, constant, add, differs, loop, repeatIf, end] = [32, 33, 34, 65, 106, 71, [3, 64], [13, 0], 11];
  const [load, loadSplat, store, times, plus] = [
    [0, 0],
    [9, 0],
    [11, 0],
    [230, 1],
    [228, 1],
  ].map((code) => [253, code]);
  // Local 0 is the address of a step's eight right and four left values; locals 1 to 8 are the sums.
  const sums = [1, 2, 3, 4, 5, 6, 7, 8];
  const operands = (at) => [get, 0, loadSplat, 32 + 4 * (at >> 1), get, 0, load, 16 * (at & 1)];
  const steps = sums.map((sum, at) => [get, sum, operands(at), times, plus, set, sum]);
  const advance = [get, 0, constant, 48, add, tee, 0, constant, number(48 * depth), differs, repeatIf];
  const stores = sums.map((sum) => [constant, number(48 * depth + 16 * sum), get, sum, store, 0]);
  const code = sized(1, sized([2, 1, 127, 8, 123], loop, steps, advance, end, stores, end));
  const [types, functions, memory] = [
    [1, sized(1, 96, 0, 0)],
    [3, sized(1, 0)],
    [5, sized(1, 0, 1)],
  ];
  const exported = [7, sized(1, sized(...Buffer.from("tile")), 0, 0)];
  return [...Buffer.from("\0asm\x01\0\0\0"), types, functions, memory, exported, 10, code].flat(12);
}

/** The browser's operations per second on that kernel, which a whole product can only approach. */
function productRate(page) {
  return page.evaluate(
    async ([bytes, flops]) => {
      const { tile } = (await WebAssembly.instantiate(Uint8Array.from(bytes))).instance.exports;
      const rate = () => {
        const started = performance.now();
        for (let call = 0; call < 50_000; call++) tile();
        return (50_000 * flops * 1000) / (performance.now() - started);
      };
      return Math.max(...Array.from({ length: 5 }, rate));
    },
    [tileKernel(PAPER.samples), 2 * 32 * PAPER.samples],
  );
}

export default async function () {
  const runs = await withPage(async (page) => {
    const products = PRODUCT_FLOPS / (await productRate(page));
    await openFiles(page, [lungTumours(PAPER.samples)]);
    const one = await timeIterations(page, PAPER, 100, 1);
    const two = await timeIterations(page, PAPER, SHORT, 2);
    const halves = {
      genes: await timeIterations(page, { ...PAPER, genes: Math.round(PAPER.genes / 2) }, SHORT, 1),
      factors: await timeIterations(page, { ...PAPER, factors: PAPER.factors / 2 }, SHORT, 1),
    };
    await page.reload();
    await openFiles(page, [lungTumours(PAPER.samples / 2)]);
    return { products, one, two, halves: { ...halves, samples: await timeIterations(page, PAPER, SHORT, 1) } };
  });
  const example = await withPage(async (page) => {
    await runExample(page, "Acute lymphoblastic leukaemia");
    return timeRun(page, "CorEx", { Workers: "2" });
  });
  const { products, one, two, halves } = runs;
  return [
    figure("two dense products at the kernel's peak rate", products, "s"),
    figure("an iteration over a whole run, one worker", one.whole, "s", { atMost: 1.4 }),
    figure("against the products", one.whole / products, "times", { atMost: 5 }),
    figure(`two workers against one, iterations 3 to ${SHORT}`, one.steady / two.steady, "times", { atLeast: 1.6 }),
    figure("memory of two workers and the engine", two.megabytes, "MB", { atMost: 500 }),
    ...Object.entries(halves).map(([what, half]) =>
      figure(`doubling the ${what}, iterations 3 to ${SHORT}`, one.steady / half.steady, "times", { atMost: 2.3 }),
    ),
    figure("leukaemia example with default settings, two workers", example.total, "s", { atMost: 30 }),
  ];
}
