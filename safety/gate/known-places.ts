// Paths that do not start with `/` are under the owner's home folder.

const under = (folder: string, names: string[]) => names.map((name) => `${folder}/${name}`);

/** No tool reads these. */
export const SECRET_PLACES = [
  // Keys and keychains
  ...[".ssh", ".gnupg", ".pki", ".password-store", ".local/share/keyrings", ".local/share/kwalletd", ".vault-token"],
  ...["Library/Keychains", "/Library/Keychains", "/etc/shadow", "/etc/ssl/private", "/run/secrets"],
  // Clouds
  ...[".aws", ".azure", ".kube", ".docker", ".oci", ".terraform.d", ".s3cfg", ".boto", ".fly", ".cloudflared"],
  ...under(".config", ["gcloud", "doctl", "rclone", "op", "sops", "1Password", "Bitwarden", "Bitwarden CLI"]),
  // Command-line programs, and what was typed into them
  ...[".netrc", ".git-credentials", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".gem/credentials", ".m2/settings.xml"],
  ...[".cargo/credentials", ".cargo/credentials.toml", ".cache/huggingface/token", ".cache/huggingface/stored_tokens"],
  ...[".grok", ".codex", ".gemini", ".claude.json", ".claude/.credentials.json", ".openclaw", ".ollama/id_ed25519"],
  ...under(".config", ["gh", "hub", "glab-cli", "git/credentials", "gogcli", "gws", "github-copilot", "ngrok"]),
  ...[".bash_history", ".zsh_history", ".local/share/fish/fish_history", ".python_history", ".psql_history"],
  // Mail
  ...[".msmtprc", ".mbsyncrc", ".offlineimaprc", ".fetchmailrc", ".muttrc", ".mutt", ".authinfo", ".thunderbird"],
  ...under(".config", ["msmtp", "mutt", "neomutt", "himalaya", "aerc", "evolution"]),
  ...under("Library", ["Mail", "Messages", "Thunderbird"]),
  // Browsers and chat programs
  ...[".mozilla", "snap/firefox", "snap/chromium", ".var/app", ".local/share/TelegramDesktop"],
  ...under(".config", ["google-chrome", "chromium", "BraveSoftware", "microsoft-edge", "vivaldi", "opera", "mozilla"]),
  ...under(".config", ["Slack", "Signal", "discord"]),
  ...under("Library", ["Safari", "Cookies", "Containers/com.apple.Safari"]),
  ...under("Library/Application Support", ["Google/Chrome", "Chromium", "Firefox", "BraveSoftware", "Microsoft Edge"]),
  ...under("Library/Application Support", ["Arc", "Slack", "Signal", "discord", "gogcli"]),
];

/** Whatever is written here runs later, outside any sandbox. No grant opens these. */
export const STARTUP_PLACES = [
  ...[".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".profile", ".xprofile"],
  ...[".zshrc", ".zshenv", ".zprofile", ".zlogin", ".oh-my-zsh", ".gitconfig", "bin", ".local/bin", ".local/lib"],
  ...under(".config", ["fish", "git", "systemd", "autostart", "environment.d"]),
  ...["Library/LaunchAgents", "/Library", "/System", "/Applications", "/var/spool", "/run/systemd", "/run/user"],
  ...["/bin", "/boot", "/dev", "/etc", "/lib", "/lib64", "/proc", "/sbin", "/sys", "/usr"],
];

/** Folders that hold too much to be granted whole, as do those above them. What is in them can be. */
export const CROWDED_PLACES = [".", ".config", ".local/share", "Library/Application Support"];

/** Files that are secret wherever they lie, but in the workspace: `.env` files, and Legwork's backups, which hold one. */
export const SECRET_FILE_GLOBS = [".env", ".env.*", ".envrc", "legwork-2*.tar.gz"];

/** Those, less the samples that projects publish. */
export const isSecretFile = (name: string) =>
  /^(?:\.env(?:rc|\..+)?|legwork-2.*\.tar\.gz)$/i.test(name) && !/\.(?:example|sample|template|dist)$/i.test(name);
