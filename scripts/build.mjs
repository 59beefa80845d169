import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

// Every start, or the first look at the page, needs these. Bundled, they load several times faster than as hundreds of small files.
const BUNDLED = [
  "commander",
  "croner",
  "stemmer",
  "dotenv",
  "entities",
  "express",
  "grammy",
  "fastest-levenshtein",
  "marked",
  "openai",
  "p-queue",
  "pino",
  "undici",
  "zod",
];

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: { legwork: "cli/main.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  minifySyntax: true,
  minifyWhitespace: true,
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  banner: { js: 'import{createRequire as __require__}from"node:module";const require=__require__(import.meta.url);' },
  logLevel: "warning",
});

await build({
  entryPoints: ["app.tsx", "app.css", "index.html", "icon.svg"].map((file) => `tuning-page/web/${file}`),
  outdir: "dist/page",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  charset: "utf8",
  loader: { ".html": "copy", ".svg": "copy" },
  logLevel: "warning",
});
