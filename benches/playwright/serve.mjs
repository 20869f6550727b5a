// Serves the site to Playwright.
import { createServer } from "node:http";
import process from "node:process";

import sirv from "sirv";

createServer(sirv(process.env.BENCH_SITE)).listen(Number(process.env.BENCH_PORT), "127.0.0.1");
