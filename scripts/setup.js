// Finds or installs what building and testing need. It imports no package, since none may be installed yet.

import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "..");
export const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
export const WASM_TARGET = "wasm32-unknown-unknown";
const CONDA_RUST = ["rust=1.96.0", `rust-std-${WASM_TARGET}=1.96.0`];
const TOOLCHAIN = join(ROOT, ".toolchain");

/**
 * Runs a command in the project's root, and tells whether it succeeded.
 * @param {string} command
 * @param {string[]} args
 */
export function attempt(command, ...args) {
  const shell = process.platform === "win32" && ["npm", "npx"].includes(command);
  return spawnSync(command, args, { cwd: ROOT, stdio: "inherit", shell }).status === 0;
}

/**
 * @param {string} command
 * @param {string[]} args
 */
export function run(command, ...args) {
  if (!attempt(command, ...args)) stop(`Failed: ${[command, ...args].join(" ")}`);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function stop(message) {
  console.error(message);
  process.exit(1);
}

/** @param {string[]} names */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = names.flatMap((name) => folders.flatMap((folder) => [join(folder, name), join(folder, `${name}.exe`)]));
  return paths.find((path) => existsSync(path));
}

function hasWasmTarget() {
  const probe = spawnSync("rustc", ["--print", "target-libdir", "--target", WASM_TARGET], { encoding: "utf8" });
  return probe.status === 0 && existsSync(probe.stdout.trim());
}

/** Puts a Rust compiler that can build WebAssembly first on the path. */
function ensureRust() {
  if (hasWasmTarget()) return;
  if (!existsSync(TOOLCHAIN)) {
    if (findProgram("rustup") && attempt("rustup", "target", "add", WASM_TARGET) && hasWasmTarget()) return;
    const conda = findProgram("micromamba", "mamba", "conda");
    if (conda)
      run(conda, "create", "-y", "-q", "-p", TOOLCHAIN, "--override-channels", "-c", "conda-forge", ...CONDA_RUST);
  }
  process.env.PATH = [join(TOOLCHAIN, "bin"), join(TOOLCHAIN, "Library", "bin"), process.env.PATH].join(delimiter);
  if (!hasWasmTarget())
    stop("Building needs Rust with its WebAssembly target. Install rustup (https://rustup.rs), and try again.");
}

function ensurePackages() {
  const installed = statSync(join(ROOT, "node_modules/.package-lock.json"), { throwIfNoEntry: false });
  if (!installed || installed.mtimeMs < statSync(join(ROOT, "package-lock.json")).mtimeMs)
    run("npm", "ci", "--no-audit");
}

export function setUp() {
  ensurePackages();
  ensureRust();
}

/**
 * Installs Debian packages where that needs no password, and tells whether it did.
 * @param {string[]} packages
 */
export function installSystemPackages(...packages) {
  if (process.getuid?.() !== 0 || !findProgram("apt-get")) return false;
  process.env.DEBIAN_FRONTEND = "noninteractive";
  return (
    attempt("apt-get", "update", "-qq") &&
    attempt("apt-get", "install", "-y", "-qq", "--no-install-recommends", ...packages)
  );
}

/** Sets `ONCOWIRE_CHROMIUM` to a Chromium, or installs Playwright's own. */
export function ensureBrowser() {
  const find = () => process.env.ONCOWIRE_CHROMIUM ?? findProgram("chromium", "chromium-browser", "google-chrome");
  if (!find() && !installSystemPackages("chromium", "fonts-liberation"))
    run("npx", "playwright", "install", "chromium");
  const found = find();
  if (found) process.env.ONCOWIRE_CHROMIUM = found;
}

/**
 * Installs Python packages into `.venv`.
 * @param {string[]} requirements
 */
export function ensurePythonPackages(...requirements) {
  if (!existsSync(join(ROOT, ".venv"))) run("python3", "-m", "venv", ".venv");
  run(".venv/bin/pip", "install", "--quiet", "--disable-pip-version-check", ...requirements);
}

/** Sets `ONCOWIRE_FIREFOX` to a Firefox, if one is there or can be installed. */
export function ensureFirefox() {
  const find = () => process.env.ONCOWIRE_FIREFOX ?? findProgram("firefox-esr", "firefox");
  const found = find() ?? (installSystemPackages("firefox-esr") ? find() : undefined);
  if (found) process.env.ONCOWIRE_FIREFOX = found;
}
