import { onTestFinished } from "vitest";
import { openSmtp } from "../../fakes/smtp.ts";

/** The fake mail server, for one test. */
export async function startSmtp() {
  const smtp = await openSmtp();
  onTestFinished(smtp.close);
  return smtp;
}
