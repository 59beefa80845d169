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
const FILE_ENDING = new RegExp(
  `[^./]\\.(?:${[
    "txt|md|csv|tsv|jsonl?|ya?ml|toml|ini|conf|xml|html?|css|log|sql|db|eml|ics",
    "pdf|docx?|xlsx?|pptx?|odt|ods|rtf|epub|zip|tar|t?gz|7z|rar|dmg|iso",
    "png|jpe?g|gif|svg|webp|heic|mp[34]|m4a|wav|mov|mkv|py|[cm]?[jt]sx?|sh|rb|rs|java|cpp",
  ].join("|")})(?![a-z0-9])`,
  "i",
);

export function urlsIn(text: string): Mention[] {
  return [...text.matchAll(URL_PATTERN)].map((match) => {
    let url = trimEnd(match[0].split("](")[0] ?? "", ".,;:!?'*]");
    if (!url.includes("(")) url = url.split(")")[0] ?? "";
    else if (url.endsWith("))")) url = url.slice(0, -1);
    return { text: url, start: match.index, end: match.index + url.length };
  });
}

/** Words that read as a file or folder. In Chinese and Japanese, one may have the neighbouring words stuck to it. */
export function pathsIn(text: string): Mention[] {
  const withoutUrls = text.replace(URL_PATTERN, (url) => " ".repeat(url.length));
  const paths: Mention[] = [];
  for (const match of withoutUrls.matchAll(WORD_PATTERN)) {
    const word = trimEnd(match[0], ".");
    if (word.length <= LONGEST_PATH && readsAsPath(word)) {
      paths.push({ text: word, start: match.index, end: match.index + word.length });
    }
  }
  return paths;
}

function readsAsPath(word: string): boolean {
  if (!/[./]/.test(word) || /^[A-Z][A-Za-z0-9]*\.js$/.test(word)) return false;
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
