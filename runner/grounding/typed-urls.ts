/** A URL, or a host name that is no part of a mail address or a path, with whatever follows it. */
const ADDRESS =
  /https?:\/\/[!-~]+|(?<![\w@./\\-])(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}(?![\w@-]|\.\w)(?::\d+)?(?:[/?][!-~]*)?/gi;

/** The owner's words, with `example.com/menu` written out as the link that it is. */
export const withSchemes = (words: string) =>
  words.replace(ADDRESS, (address) => (/^https?:/i.test(address) ? address : ` https://${address}`));
