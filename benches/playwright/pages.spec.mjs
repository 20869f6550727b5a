// The three layers that parity compares, for each HTML file of the site.
import { readdirSync } from "node:fs";
import process from "node:process";

import { expect, test } from "@playwright/test";

const pages = readdirSync(process.env.BENCH_SITE, { recursive: true }).filter((path) => path.endsWith(".html"));

for (const path of pages.sort()) {
  test(path, async ({ page }) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("requestfailed", (request) => errors.push(request.url()));
    await page.clock.setFixedTime("2025-06-16T12:00:00Z");
    await page.goto(`/${path}`);
    const name = path.replaceAll("/", "_");
    await expect.soft(page).toHaveScreenshot(`${name}.png`, { fullPage: true });
    expect.soft(await page.content()).toMatchSnapshot(`${name}.dom.txt`);
    expect.soft(errors.sort().join("\n")).toMatchSnapshot(`${name}.errors.txt`);
  });
}
