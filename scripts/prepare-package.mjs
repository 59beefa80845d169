// npm's `prepare`. To install globally from git, npm installs its temporary clone globally too, and without the build tools.
const { env } = process;
const isGlobalFromGit = env.npm_config_global === "true" && env._PACOTE_NO_PREPARE_;

if (isGlobalFromGit && env.npm_config_install_links !== "true") {
  console.error("npm would leave a link to a clone that it then deletes. Use: npm install -g --install-links URL");
  process.exit(1);
}
env.npm_config_global = "false";
await import("./prepare.mjs");
