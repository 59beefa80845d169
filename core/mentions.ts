/** A path or URL in some text, and where it stands. */
export interface Mention {
  text: string;
  start: number;
  end: number;
}

const URL_PATTERN = /\bhttps?:\/\/[^\s<>"`，。、；：！？（）「」『』]+/gi;
const WORD_PATTERN = /[\p{L}\p{N}\p{M}_~$@%+./-]+/gu;
const LONGEST_PATH = 1024;

/** Without a slash, only these endings make a word a file name; `example.com` and `v1.2` are not. */
const ENDINGS = [
  "txt|md|csv|tsv|jsonl?|ya?ml|toml|ini|conf|xml|html?|css|log|sql|db|eml|ics",
  "pdf|docx?|xlsx?|pptx?|odt|ods|rtf|epub|zip|tar|t?gz|7z|rar|dmg|iso",
  "png|jpe?g|gif|svg|webp|heic|mp[34]|m4a|wav|mov|mkv|py|[cm]?[jt]sx?|sh|rb|rs|java|cpp",
].join("|");
/** After a particle, as in 三個.csv檔, an ending names a kind of file. */
const FILE_ENDING = new RegExp(`[^./個的些是為和或與有]\\.(?:${ENDINGS})(?![a-z0-9])`, "i");
/** Where Chinese or Japanese goes on after a file's name with no space, as in 將a.csv和b.csv合併. */
const AFTER_FILE_NAME = new RegExp(`(?=[^ -~])(?<=\\.(?:${ENDINGS}))`, "i");

/** A URL as it stands and, when Chinese or Japanese words may be stuck to its end, without them. */
export const readingsOfUrl = (url: string) => [...new Set([url, url.replace(/(?<=\w)[^ -~].*/, "")])];

/**
 * A mention less the Chinese or Japanese words that may be stuck to its ends, as in 幫我看README.md. A name that is
 * itself in those scripts keeps its last character, since nothing shows where it starts.
 */
export function unstuck({ text, start }: Mention): Mention {
  const from = /^[^ -~]+(?=[^.])/.exec(text)?.[0].length ?? 0;
  const to = text.split("").findLastIndex((unit) => unit <= "~") + 1;
  return { text: text.slice(from, to), start: start + from, end: start + to };
}

export function urlsIn(text: string): Mention[] {
  return [...text.matchAll(URL_PATTERN)].map((match) => {
    let url = trimEnd(match[0].split("](")[0] ?? "", ".,;:!?'*]");
    if (!url.includes("(")) url = url.split(")")[0] ?? "";
    else if (url.endsWith("))")) url = url.slice(0, -1);
    return { text: url, start: match.index, end: match.index + url.length };
  });
}

/** Words that read as a file or folder. In Chinese and Japanese, one may have neighbouring words stuck to it. */
export function pathsIn(text: string): Mention[] {
  const withoutUrls = text.replace(URL_PATTERN, (url) => " ".repeat(url.length));
  const paths: Mention[] = [];
  for (const match of withoutUrls.matchAll(WORD_PATTERN)) {
    if (match[0].length > LONGEST_PATH || !/[./]/.test(match[0])) continue;
    let start = match.index;
    for (const piece of match[0].split(AFTER_FILE_NAME)) {
      // Markdown's _emphasis_ is no part of a name.
      const [, emphasis = "", word = ""] = /^(_{0,2})(.*)\1$/.exec(trimEnd(piece, ".")) ?? [];
      const at = start + emphasis.length;
      if (readsAsPath(word)) paths.push({ text: word, start: at, end: at + word.length });
      start += piece.length;
    }
  }
  return paths;
}

/** The URLs and paths in a text, without the words stuck to them. */
export const namesIn = (text: string) => [...urlsIn(text), ...pathsIn(text)].map((mention) => unstuck(mention).text);

function readsAsPath(word: string): boolean {
  if (/^[A-Z][A-Za-z0-9]*\.js$/.test(word)) return false;
  if (/^[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|dev|gov|edu)\//.test(word)) return false;
  if (FILE_ENDING.test(word)) return true;
  const latin = word.replace(/^[^ -~]+/, "");
  // One segment, such as /jobs, is a command; and/or, km/h and 2027/01/02 start with no slash or dot.
  return /^(?:(?:~|\$HOME|\.\.?)\/[^/]|\/[a-z][^/]*\/[^/])/i.test(latin) || /\/[^/]+\.[a-z]\w{1,5}$/i.test(word);
}

function trimEnd(text: string, characters: string): string {
  let end = text.length;
  while (end > 0 && characters.includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}
