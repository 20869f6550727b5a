// Playwright at its strictest, with the browser and the number of workers that parity gets.
import process from "node:process";

const { BENCH_BROWSER, BENCH_PORT, BENCH_SNAPSHOTS, BENCH_WORKERS } = process.env;
const baseURL = `http://127.0.0.1:${BENCH_PORT}`;

export default {
  testMatch: "pages.spec.mjs",
  fullyParallel: true,
  workers: Number(BENCH_WORKERS),
  timeout: 600_000,
  reporter: [["json", { outputFile: "results.json" }]],
  snapshotPathTemplate: `${BENCH_SNAPSHOTS}/{arg}{ext}`,
  // With the default of 5 s, the longest pages are never recorded, and then fail at no cost.
  expect: { timeout: 300_000, toHaveScreenshot: { threshold: 0, maxDiffPixels: 0, animations: "disabled" } },
  webServer: { command: "node serve.mjs", port: Number(BENCH_PORT) },
  use: {
    baseURL,
    viewport: { width: 1440, height: 900 },
    reducedMotion: "reduce",
    launchOptions: {
      executablePath: BENCH_BROWSER,
      args: [
        "--disable-gpu",
        "--disable-partial-raster",
        "--disable-skia-runtime-opts",
        "--force-color-profile=srgb",
        "--font-render-hinting=none",
        "--disable-lcd-text",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    },
  },
};
