import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

// `dependencies` stay outside the bundle: they have native code or files of their own, or are large and seldom loaded.
// Every other library is bundled, which loads several times faster, and is in `devDependencies`, not to be installed twice.
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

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
  external: Object.keys(dependencies),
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
