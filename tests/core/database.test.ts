import { expect, test } from "vitest";
import { takeLock } from "../../core/lock.ts";
import { testCore } from "../fakes/core.ts";

const FIRST = "CREATE TABLE pets (name TEXT)";

test("migrations run once each, and a failed one changes nothing", () => {
  const { db } = testCore();
  db.migrate("pets", [FIRST]);
  db.run("INSERT INTO pets VALUES ('cat')");
  expect(() => db.migrate("pets", [FIRST, "ALTER TABLE pets ADD age INTEGER", "nonsense"])).toThrow();
  db.migrate("pets", [FIRST, "ALTER TABLE pets ADD age INTEGER"]);
  expect(db.all("SELECT * FROM pets")).toEqual([{ name: "cat", age: null }]);
});

test("a database from a newer release is refused", () => {
  const { db } = testCore();
  db.migrate("pets", [FIRST, "ALTER TABLE pets ADD age INTEGER"]);
  expect(() => db.migrate("pets", [FIRST])).toThrow(/newer Legwork/);
});

test("the lock has one holder at a time", () => {
  const { paths } = testCore();
  const lock = takeLock(paths.lock);
  expect(takeLock(paths.lock)).toBeUndefined();
  lock.release();
  takeLock(paths.lock).release();
});
