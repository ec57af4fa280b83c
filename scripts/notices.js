// The licences of everything that the page holds.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT, WASM_TARGET } from "./setup.js";

/** @typedef {{ name: string, version: string, license: string, folder: string }} Dependency */

/** @param {string[]} args */
function cargo(...args) {
  return execFileSync("cargo", [...args, "--locked"], { cwd: ROOT, encoding: "utf8", maxBuffer: Infinity });
}

/**
 * The crates that are compiled into the engine.
 * @returns {Dependency[]}
 */
export function crates() {
  const tree = cargo("tree", `--target=${WASM_TARGET}`, "--edges=normal,no-proc-macro", "--prefix=none");
  /** @type {(Dependency & { manifest_path: string, source?: string })[]} */
  const packages = JSON.parse(cargo("metadata", "--format-version=1", `--filter-platform=${WASM_TARGET}`)).packages;
  return packages
    .filter(({ name, version, source }) => source && tree.includes(`\n${name} v${version}`))
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

/** @returns {Dependency[]} */
function npmPackages() {
  const { packages } = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8"));
  return Object.entries(packages)
    .filter(([path, { dev }]) => path && !dev)
    .map(([path, details]) => ({ ...details, name: path.replace("node_modules/", ""), folder: join(ROOT, path) }));
}

/**
 * Each licence text once, under the names of all that have it.
 * @param {Dependency[]} dependencies
 */
function grouped(dependencies) {
  /** @type {Map<string, string[]>} */
  const holders = new Map();
  for (const { name, version, license, folder } of dependencies) {
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|copyright|notice|unlicense)/i.test(file));
    const texts = files.sort().map((file) => readFileSync(join(folder, file), "utf8").trim());
    for (const text of texts.length > 0 ? texts : ["These come without a licence text of their own."])
      holders.set(text, [...(holders.get(text) ?? []), `${name} ${version} (${license})`]);
  }
  return [...holders].map(([text, names]) => `${names.join("\n")}\n\n${text}`);
}

export function notices() {
  const paths = ["LICENSE", "data/README.md", "src/figures/font/LICENSE"];
  const project = paths.map((path) => readFileSync(join(ROOT, path), "utf8").trim());
  const rust = "The Rust standard library (MIT OR Apache-2.0)\n\nCopyright (c) The Rust Project Contributors";
  return [...project, rust, ...grouped([...npmPackages(), ...crates()])].join(`\n\n${"=".repeat(80)}\n\n`) + "\n";
}
