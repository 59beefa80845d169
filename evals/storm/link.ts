import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, request, type ServerResponse } from "node:http";
import { type AddressInfo, connect, createServer as createTcpServer, type Server, type Socket } from "node:net";
import { buffer } from "node:stream/consumers";

export const FAULTS = ["reset", "hang", "429", "500", "half", "garbage"] as const;
export type Fault = (typeof FAULTS)[number];

/** The way to one outside service. Set `fault` to break it, and clear that to mend it. */
export interface Link {
  port: number;
  url: string;
  fault?: Fault;
  /** How many requests have met a fault. */
  hits: number;
  /** Open connections go dead without a word, as they do across a laptop's sleep. */
  strand(): void;
  close(): void;
}

const deadWrite = () => true;

async function linkOn(server: Server): Promise<Link> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    hits: 0,
    strand() {
      for (const socket of sockets) socket.write = deadWrite;
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** A server on loopback. */
export const serve = (listener: RequestListener) => linkOn(createServer({ keepAliveTimeout: 0 }, listener));

/** What a hotel's or a proxy's page looks like in place of an API. */
const GARBAGE = Buffer.concat([
  Buffer.from("<html><h1>Sign in to continue</h1>\n\ndata: {]\n\n"),
  Buffer.of(0xff, 0, 0xc3),
]);
const TOO_MANY = { ok: false, error_code: 429, parameters: { retry_after: 7 }, message: "Too many requests" };

/** With `half`, a request is carried out and its answer cut in two, unless it is one that is `unsafe` to repeat. */
export async function httpLink(target: string, unsafe = /^$/): Promise<Link> {
  const { port } = new URL(target);
  const json = { "content-type": "application/json" };
  async function relay(incoming: IncomingMessage, response: ServerResponse) {
    const body = await buffer(incoming);
    if (incoming.socket.write === deadWrite) return;
    const { fault } = link;
    if (fault) link.hits++;
    const cut = (bytes: Buffer) => response.write(bytes.subarray(0, bytes.length / 2), () => response.destroy());
    if (fault === "hang") return;
    if (fault === "reset") return incoming.socket.resetAndDestroy();
    if (fault === "429") return response.writeHead(429, { ...json, "retry-after": 7 }).end(JSON.stringify(TOO_MANY));
    if (fault === "500") return response.writeHead(502, { "content-type": "text/html" }).end("<h1>Bad Gateway</h1>");
    if (fault === "garbage") return response.writeHead(200, { "content-type": "text/html" }).end(GARBAGE);
    if (fault && unsafe.test(incoming.url ?? ""))
      return response.writeHead(200, json) && cut(Buffer.from('{"ok":true}'));

    const { method, url: path, headers } = incoming;
    const onward = request({ host: "127.0.0.1", port, method, path, headers }).end(body);
    response.on("close", () => response.writableEnded || onward.destroy());
    const [answer] = (await once(onward, "response")) as [IncomingMessage];
    onward.on("error", () => {});
    response.writeHead(answer.statusCode!, answer.headers);
    return fault ? cut(await buffer(answer)) : answer.on("error", () => response.destroy()).pipe(response);
  }
  const link = await serve((incoming, response) => void relay(incoming, response).catch(() => response.destroy()));
  return link;
}

const SMTP_GREETINGS = {
  429: "421 4.7.0 Try again later\r\n",
  500: "554 5.3.0 Out of service\r\n",
  half: "220 mail.exa",
  garbage: GARBAGE,
};

export async function smtpLink(port: number): Promise<Link> {
  const link = await linkOn(
    createTcpServer((socket) => {
      const { fault } = link;
      if (fault) link.hits++;
      if (fault === "reset") socket.resetAndDestroy();
      else if (fault === "hang") socket.resume();
      else if (fault) socket.resume().end(SMTP_GREETINGS[fault]);
      else socket.pipe(connect(port, "127.0.0.1").on("error", () => socket.destroy())).pipe(socket);
    }),
  );
  return link;
}
