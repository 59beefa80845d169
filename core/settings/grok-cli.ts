export const grokCli = {};
