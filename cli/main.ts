#!/usr/bin/env node
import { Command } from "commander";
import { messageOf, SetupError } from "../core/errors.ts";
import manifest from "../package.json" with { type: "json" };

const { env } = process;

// Each command loads its own code, so that --help and --version answer at once.
const program = new Command("legwork")
  .description("Text it from Telegram or LINE, and it does the work on your own computer.")
  .version(manifest.version)
  .showSuggestionAfterError();

program
  .command("start")
  .description("run the service until Ctrl-C")
  .action(async () => (await import("./start.ts")).start(env));

program
  .command("chat")
  .description("chat in this terminal")
  .action(async () => (await import("./terminal/chat.ts")).chat(env));

program
  .command("ask")
  .description("do one request; the answer goes to stdout, and the exit code is 0 only if it is done")
  .argument("<text...>")
  .action(async (words: string[]) => (await import("./terminal/ask.ts")).ask(env, words.join(" ")));

program
  .command("skills")
  .description("manage skills")
  .command("add")
  .description("show a skill's text and install it; nothing in it is run")
  .argument("<source>", "a folder or a git URL")
  .action(async (source: string) => (await import("./skills-add.ts")).addSkill(env, source));

program
  .command("engine", { hidden: true })
  .description("the built-in model's own process")
  .argument("<options>")
  .action(async (options: string) => (await import("../providers/builtin/serve.ts")).serveEngine(JSON.parse(options)));

try {
  await program.parseAsync();
} catch (error) {
  const isSystemError = error instanceof Error && "code" in error;
  console.error(error instanceof SetupError || isSystemError ? messageOf(error) : error);
  process.exitCode = 1;
}
// A library's idle connections must not keep a finished command alive; what was written is flushed first.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))),
);
process.exit();
