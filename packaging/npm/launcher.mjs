#!/usr/bin/env node
// The `parity` command of the npm package. It starts the binary of this platform's package, and ends as that ends.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// Read first, since the parent can end at any moment, and another then takes its place.
const parent = process.ppid;
const require = createRequire(import.meta.url);
const { name, version, glibc: oldestGlibc } = require("./package.json");

const ARCHITECTURES = ["x64", "arm64"];
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
const WAYS_TO_LINUX = {
  darwin: "On macOS, run it in a Linux container or virtual machine, or in CI.",
  win32: "On Windows, install Node and parity inside WSL 2, or run it in CI.",
};

/**
 * Exits as parity does on an error, since 1 would mean that it found a difference.
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

function checkPlatform() {
  if (process.platform !== "linux") {
    fail(`parity runs only on Linux. ${WAYS_TO_LINUX[process.platform] ?? "Run it in a Linux virtual machine, or in CI."}`);
  }
  if (!ARCHITECTURES.includes(process.arch)) {
    fail(`parity is built for ${ARCHITECTURES.join(" and ")}, and this Node is for ${process.arch}.`);
  }
  // Otherwise the report looks up the name of each open socket's peer.
  process.report.excludeNetwork = true;
  const glibc = process.report.getReport().header.glibcVersionRuntime;
  const cure = "Use Debian 12, Ubuntu 22.04 or a later one, such as the image node:22-bookworm.";
  if (!glibc) fail(`parity needs glibc, and this system has another C library, such as Alpine's musl. ${cure}`);
  if (glibc.localeCompare(oldestGlibc, "en", { numeric: true }) < 0) {
    fail(`parity needs glibc ${oldestGlibc}, and this system has ${glibc}. ${cure}`);
  }
}

function findBinary() {
  const platformPackage = `${name}-linux-${process.arch}`;
  try {
    return require.resolve(`${platformPackage}/bin/parity`);
  } catch {
    return fail(
      `the package ${platformPackage}, which holds parity's binary, is not installed. ` +
        `Install its version ${version} beside ${name}. It is an optional dependency, so npm leaves it out ` +
        "with --omit=optional, and where node_modules was installed on another platform.",
    );
  }
}

/**
 * Whether npm, pnpm or Yarn put a folder on PATH only to run this command.
 * @param {string} folder
 */
function isOfPackageManager(folder) {
  const isAbove = (/** @type {string} */ path) => join(path, "/").startsWith(join(dirname(dirname(folder)), "/"));
  const places = [process.cwd(), fileURLToPath(import.meta.url)];
  const isOfProject = folder.endsWith("/node_modules/.bin") && places.some(isAbove);
  return isOfProject || /^(node-gyp-bin|yarn--[\d.-]+|xfs-[\da-f]+)$/.test(basename(folder));
}

/**
 * Builds see the tools on PATH. With the working tree's node_modules there, the reference could be built by the
 * candidate's packages, and each `npm ci` would make the cached builds useless.
 */
function environment() {
  const runsUsersCommand = process.argv[2] === "exec";
  if (runsUsersCommand || process.env.PATH === undefined) return process.env;
  const folders = process.env.PATH.split(delimiter).filter((folder) => !isOfPackageManager(folder));
  return { ...process.env, PATH: folders.join(delimiter) };
}

/**
 * npx passes a signal on only to the shell that it runs us in. Debian's dies by it, and tells nobody.
 * @param {() => void} stop
 */
function whenNpxEnds(stop) {
  if (process.env.npm_command !== "exec") return;
  setInterval(() => process.ppid === parent || stop(), 200).unref();
}

checkPlatform();
const binary = findBinary();
for (const signal of SIGNALS) process.on(signal, () => child.kill(signal));
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit", env: environment() });
whenNpxEnds(() => child.kill("SIGTERM"));
child.on("error", (error) => fail(`can't start ${binary}: ${error.message}`));
child.on("exit", (code, signal) => {
  process.exitCode = code ?? 128 + constants.signals[signal];
  // A shell stops its script or loop only if the command died by the signal.
  if (SIGNALS.includes(signal)) process.removeAllListeners(signal).kill(process.pid, signal);
});
