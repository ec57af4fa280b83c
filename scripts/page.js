// Builds dist/index.html: one file with the code, the engine and the data inline.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { crates, notices } from "./notices.js";
import { ROOT, run, TARGET, WASM_TARGET } from "./setup.js";

export const PAGE = join(ROOT, "dist/index.html");
/** The oldest browsers that the README names. Newer syntax is rewritten for them, in the code and in the styles. */
const BROWSERS = ["chrome97", "firefox113", "safari16.4"];
const GENERATED = join(ROOT, "www/generated");

/** @param {"release" | "quick"} profile */
function buildEngine(profile) {
  // Inlining across units would make every small change a long build.
  const flags = profile === "quick" ? ["--", "-Clto=off"] : [];
  // Panic messages name source files, and the builder's own folders must not reach the page.
  const remaps = new Set(crates().map(({ folder }) => `--remap-path-prefix=${dirname(folder)}=crates`));
  run(
    "cargo",
    "rustc",
    `--config=target.${WASM_TARGET}.rustflags=${JSON.stringify([...remaps])}`,
    "--locked",
    "--lib",
    "--crate-type=cdylib",
    `--target=${WASM_TARGET}`,
    `--profile=${profile}`,
    ...flags,
  );
  const wasm = join(TARGET, WASM_TARGET, profile, "oncowire.wasm");
  run("cargo", "run", "--locked", "--quiet", "--package=bindgen", "--profile=tool", "--", wasm, GENERATED);
  return gzipSync(readFileSync(join(GENERATED, "oncowire_bg.wasm")), { level: profile === "release" ? 9 : 1 });
}

async function buildApp() {
  const { build } = await import("vite");
  const built = await build({
    root: ROOT,
    configFile: false,
    logLevel: "warn",
    define: { "process.env.NODE_ENV": '"production"' },
    build: {
      write: false,
      target: BROWSERS,
      cssTarget: BROWSERS,
      lib: { entry: "www/main.tsx", formats: ["iife"], name: "oncowire", cssFileName: "style" },
    },
  });
  const files = [built].flat().flatMap((result) => ("output" in result ? result.output : []));
  const code = files.flatMap((file) => (file.type === "chunk" ? file.code : [])).join("\n");
  const style = files.flatMap((file) => (file.type === "asset" ? String(file.source) : [])).join("\n");
  // These would end, or hide the end of, an inline script.
  return { code: code.replace(/<(?=\/script|!--)/gi, "\\x3C"), style };
}

/**
 * @param {string} path
 * @param {Buffer} bytes
 */
function dataBlock(path, bytes) {
  return `<script type="application/octet-stream" data-path="${path}">${bytes.toString("base64")}</script>`;
}

function noticesBlock() {
  return `<template id="notices">${notices().replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</template>`;
}

/** @param {string} code */
function policy(code) {
  const hash = createHash("sha256").update(code).digest("base64");
  const directives = [
    "default-src 'none'",
    `script-src 'sha256-${hash}' 'wasm-unsafe-eval'`,
    // With 'self', a worker loaded by URL would escape this policy.
    "worker-src blob:",
    "style-src 'unsafe-inline'",
    "img-src blob: data:",
    "form-action 'none'",
    "base-uri 'none'",
  ];
  return `<meta http-equiv="Content-Security-Policy" content="${directives.join("; ")}" />`;
}

/**
 * With `--quick`, the engine is compiled incrementally: faster to build, slower to run.
 * @param {"release" | "quick"} profile
 */
export async function buildPage(profile = process.argv.includes("--quick") ? "quick" : "release") {
  const engine = buildEngine(profile);
  const { code, style } = await buildApp();
  const paths = readdirSync(join(ROOT, "data"), { recursive: true, encoding: "utf8" }).filter((path) =>
    /\.(gz|tsv)$/.test(path),
  );
  const data = paths
    .sort()
    .map((path) => dataBlock(path.replaceAll("\\", "/"), readFileSync(join(ROOT, "data", path))));
  const html = readFileSync(join(ROOT, "index.html"), "utf8")
    .replace("<!--policy-->", () => policy(code))
    .replace("<!--style-->", () => `<style>${style}</style>`)
    .replace("<!--content-->", () =>
      [dataBlock("engine", engine), ...data, noticesBlock(), `<script>${code}</script>`].join("\n"),
    );
  mkdirSync(join(ROOT, "dist"), { recursive: true });
  writeFileSync(PAGE, html);
  console.log(`dist/index.html: ${(Buffer.byteLength(html) / 1e6).toFixed(1)} MB`);
}
