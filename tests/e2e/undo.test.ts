import { existsSync, readdirSync, readFileSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { startWorld, until } from "../fakes/world.ts";

const shell = (command: string) => ({ calls: [{ name: "shell", args: { command } }] });

test("/undo puts back what a command did, also after a restart, and the next turn knows", async () => {
  const world = await startWorld({ files: { "a.txt": "a", "b.txt": "b" } });
  const { model, telegram } = world;
  model.script(shell("rm a.txt; mkdir old; mv b.txt old"), "Tidied.");
  telegram.say("tidy up");
  await telegram.next("Tidied.");
  expect(readdirSync(world.workspace)).toEqual(["old"]);
  await world.restart();
  telegram.say("/undo");
  await telegram.next(/Put back.*a\.txt.*Moved back.*b\.txt/s);
  expect(readdirSync(world.workspace)).toEqual(["a.txt", "b.txt"]);
  telegram.say("/undo");
  await telegram.next("no file changes");
  model.script("Fine.");
  telegram.say("and now?");
  await telegram.next("Fine.");
  expect(model.requests.at(-1)?.text).toContain("Moved back");
});

test("in a large workspace, what a sandboxed command deletes is noticed and put back", async () => {
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`notes/${n}.txt`, `note ${n}`]));
  const world = await startWorld({ files });
  const { model, telegram } = world;
  for (const command of ["touch first", "rm notes/7.txt"]) {
    model.script(shell(command), "Finished.");
    telegram.say("go on");
    await telegram.next("Finished.");
  }
  telegram.say("/undo");
  await telegram.next(/Put back.*7\.txt/s);
  expect([world.read("notes/7.txt"), world.read("first")]).toEqual(["note 7", ""]);
});

test("/undo with a name undoes that job from its first foreground round, and not the turn after it", async () => {
  const world = await startWorld({ env: { LEGWORK_HANDOFF_ROUND: "2" } });
  const { model, telegram } = world;
  model.script(shell("echo 1 >one.txt"), shell("echo 2 >two.txt"), "Both made.");
  telegram.say("make two files");
  expect((await telegram.next("Both made.")).text).toMatch(/one\.txt.*two\.txt/s);
  model.script(shell("echo 3 >three.txt"), "Third made.");
  telegram.say("and a third");
  await telegram.next("Third made.");

  telegram.say("/undo nonsense");
  await telegram.next("No recent job");
  telegram.say("/undo the JOB");
  const { text } = await telegram.next("Undid “The job”");
  const [aside] = /\/\S+\/undone\/[\w-]+/.exec(text) ?? [];
  expect(readFileSync(`${aside}${world.workspace}/one.txt`, "utf8")).toBe("1\n");
  expect(readdirSync(world.workspace)).toEqual(["three.txt"]);
});

test("tidying a granted folder is undone, large files included", async () => {
  const files = { "~/Downloads/a.pdf": "a", "~/Downloads/film.mkv": "" };
  const { model, telegram, userHome } = await startWorld({ files });
  truncateSync(`${userHome}/Downloads/film.mkv`, 300_000_000);
  const command = "cd ~/Downloads; mkdir docs; mv a.pdf docs; rm film.mkv";
  model.script({ calls: [{ name: "shell", args: { command, needs: ["~/Downloads"] } }] }, "Tidied.");
  telegram.say("tidy my downloads");
  const question = await telegram.next(({ buttons }) => buttons.length > 0);
  telegram.tap(/once/i, { on: question });
  await telegram.next("too large to copy");
  await telegram.next("Tidied.");
  expect(readdirSync(`${userHome}/Downloads`)).toEqual(["docs"]);
  telegram.say("/undo");
  await telegram.next("Undid");
  expect(readdirSync(`${userHome}/Downloads`)).toEqual(["a.pdf", "film.mkv"]);
});

test("a running job cannot be undone, and its report leaves out what a turn did meanwhile", async () => {
  const world = await startWorld({ env: { LEGWORK_HANDOFF_ROUND: "2" } });
  const { model, telegram, workspace } = world;
  const slow = "touch job.txt; until test -e ../go; do sleep 0.1; done";
  model.script(shell("true"), shell(slow));
  telegram.say("do the slow thing");
  await until(() => existsSync(`${workspace}/job.txt`));
  telegram.say("/undo the job");
  await telegram.next("still running");

  model.script(shell("touch turn.txt"), "Touched.", "Slow thing over.");
  telegram.say("make an empty file");
  await telegram.next("Touched.");
  world.write("~/go", "");
  const report = await telegram.next("Slow thing over.");
  expect(report.text.match(/\S*\.\w+/g)).toEqual([expect.stringMatching(/job\.txt$/)]);
  telegram.say("/undo the job");
  await telegram.next("Undid");
  expect(readdirSync(workspace)).toEqual(["turn.txt"]);
});
