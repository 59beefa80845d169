import { lstatSync, readdirSync } from "node:fs";
import { extname, join } from "node:path";
import * as z from "zod";
import { isWithin, shortPath } from "../../core/paths.ts";
import { sizeOf } from "../../core/text.ts";
import { estimateTokens } from "../../core/tokens.ts";
import { succeeded, type Tool, type ToolContext, type ToolDone } from "../../runner/tool.ts";
import { inFolder, notAFile, Refusal, readWhole, realPath } from "../../safety/exact-path.ts";
import { type DocumentKind, documentKindOf, documentText, MOST_DOCUMENT_BYTES } from "./documents.ts";
import { type Files, fileTool, folderName } from "./file-tool.ts";
import { type Page, type Position, pageOf } from "./page.ts";
import { versionOf } from "./seen-files.ts";
import { countLineEnds, textOf } from "./text.ts";

export const IMAGE_EXTENSIONS = [".png", ".jpg", ".jpeg", ".gif", ".webp"];
/** Where `web_fetch` saves, in the workspace. What is read there came from outside. */
export const DOWNLOADS = "downloads";
const MOST_IMAGE_BYTES = 10_000_000;
/** Left free for the note on where the next page starts. */
const NOTE_TOKENS = 60;

export function readFileTool(files: Files): Tool {
  const outputs = realPath(files.core.paths.outputs);
  const downloads = join(files.core.workspace, DOWNLOADS);
  /** Paging through a document parses it once. */
  let lastDocument: { key: string; text: string } | undefined;

  async function parsed(path: string, kind: DocumentKind, version: string, signal: AbortSignal) {
    const key = `${path}:${version}`;
    if (lastDocument?.key === key) return lastDocument.text;
    const text = await documentText(kind, readWhole(path, MOST_DOCUMENT_BYTES), signal);
    lastDocument = { key, text };
    return text;
  }

  return fileTool(files, {
    spec: {
      name: "read_file",
      description: "Read a text, PDF, docx, xlsx or image file, or list a folder.",
      example: { path: "notes.txt" },
      aliases: ["read", "cat", "open_file", "view_file", "ls", "list_dir", "list_directory", "list_files"],
      argumentAliases: { directory: "path", dir: "path", folder: "path", line: "offset", start_line: "offset" },
    },
    input: z.object({
      path: z.string(),
      offset: z.number().optional(),
      column: z.number().optional(),
      encoding: z.string().optional(),
    }),
    effect: "read",
    async run(path, { offset = 1, column = 1, encoding }, context) {
      const from = { line: Math.max(1, Math.floor(offset)), column: Math.max(1, Math.floor(column)) };
      const stats = lstatSync(path);
      if (stats.isDirectory()) return listFolder(path, from.line, files, context);
      if (!stats.isFile()) throw notAFile(path, stats);
      if (IMAGE_EXTENSIONS.includes(extname(path).toLowerCase())) return showImage(path, stats.size, files);

      const version = versionOf(path);
      const kind = documentKindOf(path);
      const pieces = kind
        ? [await parsed(path, kind, version, context.signal)]
        : textOf(path, { encoding: encoding || undefined, lenient: isWithin(path, outputs) });
      const page = await pageOf(pieces, from, pageTokens(context), context.signal);
      // A model that rewrites a file from its first page drops the rest.
      if (!page.next) files.seen.note(path, version, context);
      const text = page.text.replaceAll("\r\n", "\n") || "(empty file)";
      return succeeded(text + noteOn(page, from, `a ${sizeOf(stats.size)} file`), {
        paths: [path],
        outside: isWithin(path, downloads),
      });
    },
  });
}

const pageTokens = ({ room }: ToolContext) => Math.max(NOTE_TOKENS, room - NOTE_TOKENS);

function noteOn({ next }: Page, from: Position, whole: string): string {
  if (!next) return "";
  return next.column > 1
    ? `\n[Part of line ${next.line} of ${whole}. More: read_file with offset=${next.line}, column=${next.column}]`
    : `[Lines ${from.line}-${next.line - 1} of ${whole}. More: read_file with offset=${next.line}]`;
}

function showImage(path: string, bytes: number, { core }: Files): ToolDone {
  if (bytes > MOST_IMAGE_BYTES)
    throw new Refusal(`${path} is over ${MOST_IMAGE_BYTES / 1e6} MB. Shrink a copy with shell.`);
  return succeeded(`${shortPath(path, core.workspace)} is an image (${sizeOf(bytes)}).`, {
    paths: [path],
    images: [path],
  });
}

async function listFolder(folder: string, first: number, files: Files, context: ToolContext): Promise<ToolDone> {
  const called = folderName(folder, files.core.workspace);
  const all = inFolder(folder, (name) => readdirSync(name)).sort();
  if (all.length === 0) return succeeded(`${called} is an empty folder.`);
  if (first > all.length) throw new Refusal(`offset ${first} is past the end. ${called} has ${all.length} entries.`);
  // An entry costs more than a token, so this is at least a page.
  const names = all.slice(first - 1, first + context.room);
  const lines = names.map((name) => `${name.replaceAll("\n", "\\n")}${describe(join(folder, name), files.mayRead)}\n`);
  const heading = `${called} has ${all.length} ${all.length === 1 ? "entry" : "entries"}:\n`;
  const tokens = pageTokens(context) - estimateTokens(heading);
  const { text } = await pageOf([lines.join("")], { line: 1, column: 1 }, tokens, context.signal);
  const shown = Math.max(1, countLineEnds(text));
  const more = first + shown <= all.length ? `[More: read_file with offset=${first + shown}]` : "";
  const paths = [folder, ...names.slice(0, shown).map((name) => join(folder, name))];
  return succeeded((heading + text + more).trimEnd(), { paths });
}

function describe(path: string, mayRead: Files["mayRead"]): string {
  if (!mayRead(path)) return " (private)";
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return "/";
  if (stats?.isSymbolicLink()) return " (link)";
  return stats?.isFile() ? ` (${sizeOf(stats.size)})` : "";
}
