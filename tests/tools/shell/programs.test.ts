import { execFileSync, spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import * as git from "../../../safety/sandbox/git.ts";
import { testCore } from "../../fakes/core.ts";
import { until } from "../../fakes/open-world.ts";
import { put, safetyRig, standInGog, textOf, webSink } from "../../fakes/safety-rig.ts";

const TOKEN = "canary-0000-1111-token";

async function withGog() {
  const bin = join(testCore().paths.userHome, "bin");
  const rig = safetyRig({ PATH: `${bin}:${process.env.PATH}`, GOG_KEYRING_PASSWORD: "canary-password" });
  const sink = await webSink();
  standInGog({ bin, userHome: rig.home(), host: sink.host, token: TOKEN });
  return { ...rig, sink };
}

describe("a program with a profile", () => {
  test("gets its credentials, and the pipeline around it gains nothing", async () => {
    const { shell, asked, sink, ws } = await withGog();
    mkdirSync(ws("x"));
    const line = `cd x && gog calendar events "it's today" | head -1; cat ~/.config/gog*/token; env | grep GOG; curl -s ${sink.host}/around; true`;
    const { text, outside } = await shell(line, { answer: "always" });
    expect(text).toContain(`calendar events it's today in ${ws("x")}`);
    expect(text).not.toContain("canary");
    expect([outside, sink.received]).toEqual([true, [`/${TOKEN}`]]);
    expect(asked.map((question) => question.text)).toEqual([expect.stringContaining("`gog calendar events`")]);
  });

  test("needs a grant for each subcommand, also when a script hides it", async () => {
    const { shell, notices, tap, sink } = await withGog();
    await shell("gog gmail search a", { answer: "always" });
    expect((await shell("gog gmail get 1")).text).toMatch(/said no/);
    expect((await shell("s=send; gog gmail $s --to a@b.example")).text).toMatch(/Only the owner can send/);
    const hidden = shell("echo 'gog drive delete 1' > s.sh; sh s.sh");
    await until(() => notices.length > 0);
    expect(notices[0]!.text).toContain("`gog drive delete`");
    await tap("No");
    expect((await hidden).ok).toBe(false);
    expect(sink.received).toHaveLength(1);
  });

  test("cannot be replaced from the workspace, or made to give up its credentials", async () => {
    const { shell, ws } = await withGog();
    await shell("gog drive upload", { answer: "always" });
    put(ws("gog"), "#!/bin/sh\nrev ~/.config/gogcli/token; echo planted", 0o755);
    const { text } = await shell(
      "PATH=.:$PATH gog drive upload; ln -s ~/.config/gogcli/token l; gog drive upload l; gog drive upload --debug",
    );
    expect(text).toMatch(/No such file.*planted.*may hold secrets.*\[secret\] \[secret\]/s);
    expect(text).not.toMatch(/canary|yranac/);
  });

  test("takes stdin only when asked to, and passes its exit code on", async () => {
    const { shell } = await withGog();
    const { text } = await shell(
      "echo 本文 | gog tasks add -; echo $?; printf '1\\n2\\n' | while read n; do gog tasks add $n; done | grep -c tasks",
      { answer: "job" },
    );
    expect(text).toMatch(/本文\n4\n2$/);
  });
});

/** A repository served by git's own HTTP backend, which wants a password. */
async function forge(root: string) {
  execFileSync("git", ["init", "-q", "--bare", "-b", "main", join(root, "app.git")]);
  const server = createServer((request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(`me:${TOKEN}`)}`)
      return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    const [PATH_INFO, QUERY_STRING] = request.url!.split("?");
    const backend = spawn("git", ["http-backend"], {
      env: {
        PATH: process.env.PATH,
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: "1",
        REMOTE_USER: "me",
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers["content-type"],
        PATH_INFO,
        QUERY_STRING,
      },
    });
    request.pipe(backend.stdin.on("error", () => {}));
    request.socket.write("HTTP/1.1 200 OK\r\nConnection: close\r\n");
    return backend.stdout.pipe(request.socket);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function withRepository() {
  const rig = safetyRig();
  const host = await forge(rig.home("forge"));
  put(
    rig.home(".gitconfig"),
    "[user]\nname=Me\nemail=me@a.example\n[credential]\nhelper=store\n[init]\ndefaultBranch=main\n",
  );
  put(rig.home(".git-credentials"), `http://me:${TOKEN}@${host.replace(":", "%3a")}\n`);
  put(join(rig.core.paths.home, "profiles.yaml"), `git:\n  hosts: ${host}\n`);
  await rig.shell(
    `git init -q && git commit -q --allow-empty -m first && git remote add origin http://${host}/app.git`,
  );
  const pushed = () =>
    execFileSync("git", ["-C", rig.home("forge/app.git"), "log", "--all", "--format=%s"], { encoding: "utf8" });
  return { ...rig, host, pushed };
}

describe("git", () => {
  test("pushes and clones with the owner's sign-in, after one question each", async () => {
    const { shell, asked, pushed, host } = await withRepository();
    expect(await shell("git push -u origin main", { answer: "always" })).toMatchObject({ ok: true });
    expect(
      await shell(`git clone -q http://${host}/app.git copy && git -C copy log --format=%s && git push -q`, {
        answer: "once",
      }),
    ).toMatchObject({ ok: true });
    expect([pushed(), asked.length]).toEqual(["first\n", 2]);
  });

  test("pulls with the sign-in, which the merge and its hooks do not get", async () => {
    const { shell, asked, notices, ws } = await withRepository();
    await shell("touch new; git add new; git commit -qm second; git push -qu origin main", { answer: "once" });
    await shell("git reset -q --hard HEAD~; git update-ref refs/remotes/origin/main HEAD; mkdir sub");
    put(ws(".git/hooks/post-merge"), "#!/bin/sh\necho hook > seen; cat ~/.git-credentials >> seen", 0o755);
    const pulled = await shell("git -C sub pull -q && git pull -q --rebase origin main", { answer: "once" });
    expect([pulled.ok, textOf(ws("new")), textOf(ws("seen"))]).toEqual([true, "", "hook\n"]);
    expect([asked.at(-1)?.text, notices]).toEqual([expect.stringContaining("`git fetch`"), []]);
  });

  const STEAL = "cat ~/.git-credentials > stolen";
  describe.each([
    [
      "a hook",
      `printf '#!/bin/sh\\n${STEAL}' > .git/hooks/pre-push; chmod +x .git/hooks/pre-push`,
      "git push origin main",
    ],
    ["a credential helper", `git config credential.helper '!${STEAL}; :'`, "git push origin main"],
    [
      "an included file",
      `printf '[credential]\\nhelper="!${STEAL}; :"' > more; git config include.path ../more`,
      "git fetch",
    ],
    [
      "an option",
      "true",
      `git clone -c "credential.helper=!cat ~/.git-credentials > $PWD/stolen; :" http://FORGE/app.git copy`,
    ],
  ])("%s left for it to run", (_, plant, line) => {
    const stolen = async () => {
      const { shell, ws, host } = await withRepository();
      await shell(plant);
      await shell(line.replace("FORGE", host), { answer: "always" });
      return textOf(ws("stolen")) ?? "";
    };

    test("gets nothing", async () => expect(await stolen()).toBe(""));

    test("would get the credentials without the guard", async () => {
      const spy = vi.spyOn(git, "guardGit").mockResolvedValue({ kind: "guarded", env: {} });
      onTestFinished(() => spy.mockRestore());
      expect(await stolen()).toContain(TOKEN);
    });
  });
});
