import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Seat, Terminal, TerminalEvent } from "./channel.ts";

/** A longer path would be cut short by the system, and the socket would land outside the data folder. */
const LONGEST_SOCKET_PATH = 100;
const fits = (path: string) => Buffer.byteLength(path) <= LONGEST_SOCKET_PATH;

/** One JSON value a line. The client's first names its chat; then a string is a message and null is a stop. */
function exchange(socket: Socket, hear: (value: unknown) => void): (value: unknown) => void {
  createInterface({ input: socket })
    .on("error", () => socket.destroy())
    .on("line", (line) => {
      try {
        hear(JSON.parse(line));
      } catch {
        socket.destroy();
      }
    });
  socket.on("error", () => socket.destroy());
  return (value) => void socket.write(`${JSON.stringify(value)}\n`);
}

/** Lets other terminals sit in this process's chats. Call it only while holding the data folder's lock. */
export async function serveTerminals(path: string, terminal: Terminal) {
  if (!fits(path)) throw new Error(`its path is over ${LONGEST_SOCKET_PATH} bytes; choose a shorter LEGWORK_HOME`);
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    let seat: Seat | undefined;
    const send = exchange(socket, (value) => {
      if (seat) typeof value === "string" ? seat.say(value) : seat.stop();
      else if (typeof value === "string" && value.startsWith("terminal:")) seat = terminal.sit(value, send);
      else socket.destroy();
    });
    sockets.add(socket);
    socket.on("close", () => {
      seat?.leave();
      sockets.delete(socket);
    });
  });
  rmSync(path, { force: true });
  await once(server.listen(path), "listening");
  chmodSync(path, 0o600);
  return {
    /** Resolves once every other terminal has left. */
    async drained() {
      for (const socket of sockets) await new Promise((left) => socket.once("close", left));
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Sits in a chat of the process that has the data folder. Undefined when none is listening. */
export async function sitRemotely(
  path: string,
  chat: string,
  show: (event: TerminalEvent) => void,
  onLost: () => void,
): Promise<Seat | undefined> {
  if (!fits(path)) return undefined;
  const socket = connect(path);
  try {
    await once(socket, "connect");
  } catch {
    return undefined;
  }
  const send = exchange(socket, (event) => show(event as TerminalEvent));
  send(chat);
  socket.on("close", onLost);
  return { say: send, stop: () => send(null), leave: () => void socket.off("close", onLost).end() };
}
