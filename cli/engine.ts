// The built-in model's own process. It is built apart, as a module, since only a module can import the engine's library.
import { messageOf } from "../core/errors.ts";
import { serveEngine } from "../providers/builtin/serve.ts";

try {
  await serveEngine(JSON.parse(process.argv.at(-1) ?? ""));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
process.exit();
