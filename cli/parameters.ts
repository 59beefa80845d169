// Prints a GGUF file's parameter count. It is a process of its own, since parsing a header takes about 100 MB.
import { gguf } from "@huggingface/gguf";

const { parameterCount } = await gguf(process.argv.at(-1) ?? "", {
  allowLocalFile: true,
  computeParametersCount: true,
});
console.log(parameterCount);
