// Runs each program of a JSON list in a realm of its own, under V8's precise coverage. Prints what each
// logged, which functions ran, and the length of each function's text that it read.
import { readFileSync } from "node:fs";
import { Session } from "node:inspector/promises";
import { setImmediate as idle } from "node:timers/promises";
import vm from "node:vm";

const MOST_LINES = 400;

/** All that code can see of a value without running any of it, but for minified names. */
function describe(value, depth = 0) {
  if (Object(value) !== value) return `${typeof value} ${String(value)}`;
  if (depth > 3) return "…";
  const properties = Reflect.ownKeys(value).map((key) => {
    try {
      const { value: held, get, set } = Reflect.getOwnPropertyDescriptor(value, key);
      const isMinified = typeof value === "function" && key === "name" && /^#?..?$/.test(held);
      return `${String(key)}: ${isMinified ? "" : describe(get ?? set ?? held, depth + 1)}`;
    } catch (error) {
      return error.name;
    }
  });
  return `${Object.prototype.toString.call(value)} {${properties}}`;
}

/** The globals that programs may call. */
function host(result) {
  const log = (value) => {
    if (result.output.length >= MOST_LINES) throw new RangeError("too much output");
    result.output.push(describe(value));
  };
  const attempt = (action) => {
    try {
      return action();
    } catch (error) {
      result.output.push(error.name);
    }
  };
  /** Runs whatever a value holds. */
  const use = (value, depth = 0) => {
    if (Object(value) !== value || depth > 2 || result.output.length >= MOST_LINES) return;
    if (typeof value === "function") {
      const isClass = Reflect.getOwnPropertyDescriptor(value, "prototype")?.writable === false;
      const returned = attempt(() => (isClass ? new value() : value(1)));
      attempt(() => log(returned));
      attempt(() => returned?.next?.());
      return use(returned, depth + 1);
    }
    for (const key of ["a", "b"]) attempt(() => use(value[key], depth + 1));
  };
  return { log, use: (value) => use(value), text: (value) => typeof value === "function" && log(`${value}`) };
}

function watchTexts(context, result) {
  vm.runInContext("Function.prototype", context).toString = function () {
    const source = Function.prototype.toString.call(this);
    result.textsRead.push(source.length);
    return source;
  };
}

async function run(files, folder, result) {
  const context = vm.createContext(host(result));
  watchTexts(context, result);
  const modules = new Map();
  const find = (specifier) => {
    const module = modules.get(specifier.replace("./", ""));
    if (module instanceof vm.Module) return module;
    throw module ?? new TypeError("no such module");
  };
  const evaluate = async (module) => {
    if (module.status === "unlinked") await module.link(find);
    await module.evaluate();
    return module;
  };
  let imports = Promise.resolve();
  const importModuleDynamically = (specifier) => (imports = imports.then(() => evaluate(find(specifier))));
  // As in a browser, V8 never sees a byte order mark.
  const sourceOf = (file) => file.source.replace(/^\uFEFF/, "");
  for (const file of files.filter((file) => file.kind !== "classic")) {
    try {
      const options = { context, identifier: folder + file.name, importModuleDynamically };
      modules.set(file.name, new vm.SourceTextModule(sourceOf(file), options));
    } catch (error) {
      modules.set(file.name, error);
    }
  }
  for (const file of files.filter((file) => file.kind !== "chunk")) {
    try {
      if (file.kind === "module") await (imports = evaluate(find(file.name)));
      else vm.runInContext(sourceOf(file), context, { filename: folder + file.name, importModuleDynamically });
    } catch (error) {
      result.output.push(error.name);
    }
  }
  await idle();
}

const session = new Session();
session.connect();
await session.post("Profiler.enable");
await session.post("Profiler.startPreciseCoverage", { callCount: false, detailed: false });

const results = [];
process.on("unhandledRejection", (error) => results.at(-1).output.push(error.name));
for (const [index, files] of JSON.parse(readFileSync(0, "utf8")).entries()) {
  results.push({ output: [], textsRead: [], ran: {} });
  await run(files, `program:${index}/`, results.at(-1));
}
for (const { url, functions } of (await session.post("Profiler.takePreciseCoverage")).result) {
  const [, index, name] = /^program:(\d+)\/(.*)/.exec(url) ?? [];
  if (!name) continue;
  results[index].ran[name] = functions
    .filter(({ ranges }) => ranges[0].count > 0)
    .map(({ functionName, ranges: [{ startOffset, endOffset }] }) => ({
      range: [startOffset, endOffset],
      isInitializer: /^<.*initializer>$/.test(functionName),
    }));
}
process.stdout.write(JSON.stringify(results));
