// scripts/package and the npm launcher, with a small program in the place of parity.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { repository, run, scratch, write } from "./support.mjs";

const [, VERSION] = readFileSync(repository("Cargo.toml"), "utf8").match(/^version = "(.*)"/m);

/** Compiles a program that has parity's version, and otherwise is a shell. */
function standIn(version = VERSION, ...flags) {
  const folder = scratch();
  const source = `#include <stdio.h>
    #include <string.h>
    #include <unistd.h>
    int main(int count, char **words) {
      return strcmp(words[1], "--version") ? execv("/bin/sh", words) : puts("parity ${version}") < 0;
    }`;
  execFileSync("cc", [write(folder, "main.c", source), "-o", join(folder, "parity"), ...flags]);
  return join(folder, "parity");
}

const pack = (out, ...binaries) => run([repository("scripts/package"), "--out", out, ...binaries]);

const BINARY = standIn();
const OUT = scratch();
assert.equal((await pack(OUT, BINARY)).code, 0);

async function install() {
  const project = scratch();
  write(project, "package.json", "{}");
  const tarballs = readdirSync(join(OUT, "npm")).map((name) => join(OUT, "npm", name));
  const { code, output } = await run(["npm", "install", "--offline", "--no-audit", ...tarballs], { HOME: project }, project);
  assert.equal(code, 0, output);
  return project;
}

const PROJECT = await install();
const LAUNCHER = join(PROJECT, "node_modules/.bin/parity");

test("the same binary gives the same packages", async () => {
  const again = scratch();
  await pack(again, BINARY);
  assert.equal(readFileSync(join(again, "SHA256SUMS"), "utf8"), readFileSync(join(OUT, "SHA256SUMS"), "utf8"));
});

test("a binary that would not run for everyone is refused", async () => {
  const renamed = readFileSync(BINARY, "latin1").replace("GLIBC_2.34\0", "GLIBC_2.36\0");
  const newer = write(scratch(), "parity", Buffer.from(renamed, "latin1"));
  for (const [binaries, words] of [
    [[newer], "needs glibc 2.36"],
    [[standIn(VERSION, "-static")], "usual loader"],
    [[standIn(VERSION, "-Wl,--no-as-needed", "-lresolv")], "libresolv"],
    [[standIn("0.0.0")], `is not parity ${VERSION}`],
    [[repository("README.md")], "not a Linux binary"],
    [[BINARY, BINARY], "are both for"],
  ]) {
    const out = scratch();
    const { code, output } = await pack(out, ...binaries);
    assert.ok(code === 2 && output.includes(words), output);
    assert.deepEqual(readdirSync(out), []);
  }
});

test("arguments and exit codes pass through", async () => {
  for (const code of [0, 1, 2, 3]) {
    const script = `printf '[%s]' "$@"; exit ${code}`;
    assert.deepEqual(await run([LAUNCHER, "-c", script, "sh", "a b", ""]), { code, output: "[a b][]" });
  }
  assert.equal((await run([LAUNCHER, "-c", "kill -KILL $$"])).code, 137);
});

test("a signal reaches parity, which cleans up before the launcher dies by it", async () => {
  for (const [name, toGroup] of [["INT", true], ["INT", false], ["TERM", false], ["HUP", false]]) {
    const script = `trap 'trap "" ${name}; echo clean; trap - ${name}; kill -${name} $$' ${name}
      echo ready; while :; do sleep 0.05; done`;
    const launcher = spawn(LAUNCHER, ["-c", script], { detached: true });
    let output = "";
    await once(launcher.stdout.on("data", (chunk) => (output += chunk)), "data");
    process.kill(toGroup ? -launcher.pid : launcher.pid, `SIG${name}`);
    assert.deepEqual(await once(launcher, "close"), [null, `SIG${name}`]);
    assert.match(output, /^ready\nclean\n/);
  }
});

// Holds the launcher just after it has started parity, until its shell is gone, as a busy machine can.
const STALL = `const processes = require("node:child_process");
  const { spawn } = processes;
  if (process.argv[1].endsWith("/parity")) {
    processes.spawn = (...words) => {
      const [shell, child, end] = [process.ppid, spawn(...words), Date.now() + 5000];
      while (process.ppid === shell && Date.now() < end);
      return child;
    };
  }`;

test("parity stops when npx alone is stopped", async () => {
  const script = "trap 'echo stopped; exit' TERM; echo ready; for _ in $(seq 600); do sleep 0.1; done";
  for (const NODE_OPTIONS of ["", `--require ${write(scratch(), "stall.cjs", STALL)}`]) {
    const env = { PATH: process.env.PATH, HOME: PROJECT, NODE_OPTIONS };
    const npx = spawn("npx", ["--offline", "--", "parity", "-c", script], { cwd: PROJECT, env });
    let output = "";
    await once(npx.stdout.on("data", (chunk) => (output += chunk)), "data");
    npx.kill("SIGTERM");
    await once(npx, "close");
    assert.equal(output, "ready\nstopped\n");
  }
});

test("what npx adds to PATH doesn't reach builds", async () => {
  const PATH = `/other/node_modules/.bin:${process.env.PATH}`;
  const seen = await run(["npx", "--offline", "--", "parity", "-c", "echo $PATH"], { PATH, HOME: PROJECT }, PROJECT);
  assert.equal(seen.output.trim(), PATH);
});

test("each system that can't run it is told what to do", async () => {
  const pretend = (name, value) => `Object.defineProperty(process, "${name}", { value: "${value}" })`;
  const withGlibc = (version) => `process.report.getReport = () => ({ header: { glibcVersionRuntime: ${version} } })`;
  for (const [code, words] of [
    [pretend("platform", "darwin"), "On macOS"],
    [pretend("platform", "win32"), "WSL 2"],
    [pretend("arch", "ia32"), "this Node is for ia32"],
    [withGlibc(undefined), "musl"],
    [withGlibc("'2.4'"), "needs glibc 2.35, and this system has 2.4"],
  ]) {
    const ended = await run([process.execPath, "--require", write(scratch(), "system.cjs", code), LAUNCHER]);
    assert.ok(ended.code === 2 && ended.output.includes(words), ended.output);
  }
  const project = await install();
  rmSync(join(project, `node_modules/web-parity-linux-${process.arch}`), { recursive: true });
  const ended = await run([join(project, "node_modules/.bin/parity")]);
  assert.ok(ended.code === 2 && ended.output.includes(`web-parity-linux-${process.arch}`), ended.output);
});
