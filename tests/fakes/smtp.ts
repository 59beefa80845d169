import type { AddressInfo, Socket } from "node:net";
import { buffer } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";

const PASSWORD = "canary-mail-password";

/** A real SMTP server on loopback. It refuses recipients called `nobody`. */
export async function openSmtp() {
  const received: { from: string; to: string[]; raw: string }[] = [];
  const server = new SMTPServer({
    closeTimeout: 1,
    disableReverseLookup: true,
    logger: false,
    onAuth: ({ password }, _session, done) =>
      password === PASSWORD ? done(null, { user: 1 }) : done(new Error("Bad password")),
    onRcptTo: ({ address }, _session, done) => done(address.startsWith("nobody@") ? new Error("No such user") : null),
    async onData(stream, { envelope }, done) {
      const raw = await buffer(stream).then(String, () => undefined);
      if (raw === undefined) return;
      received.push({
        from: envelope.mailFrom ? envelope.mailFrom.address : "",
        to: envelope.rcptTo.map(({ address }) => address),
        raw,
      });
      smtp.onMail();
      if (smtp.answers) done();
    },
  });
  server.on("error", () => {});
  const sockets: Socket[] = [];
  server.server.on("connection", (socket) => sockets.push(socket));
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const smtp = {
    received,
    /** False takes each message and never says so. */
    answers: true,
    onMail() {},
    close: () => new Promise<void>((closed) => server.close(closed)),
    hangUp() {
      for (const socket of sockets) socket.destroy();
    },
    env: {
      SMTP_HOST: "127.0.0.1",
      SMTP_PORT: String((server.server.address() as AddressInfo).port),
      SMTP_USER: "me@example.test",
      SMTP_PASSWORD: PASSWORD,
    },
  };
  return smtp;
}
