import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createTlsServer, type ServerOptions } from "node:https";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

export type Page =
  | string
  | { body?: string | Buffer; status?: number; headers?: Record<string, string> }
  | ((request: IncomingMessage, response: ServerResponse) => void);

/** A website on loopback, for one test. A string is an HTML page. `pages` can be changed at any time. */
export async function startSite(pages: Record<string, Page> = {}, tls?: ServerOptions) {
  const hits: string[] = [];
  const server = tls ? createTlsServer(tls) : createServer();
  server.on("request", (request: IncomingMessage, response: ServerResponse) => {
    hits.push(request.url ?? "");
    const page = pages[request.url?.split("?")[0] ?? ""] ?? { status: 404, body: "No such page" };
    if (typeof page === "function") return page(request, response);
    const { body = "", status = 200, headers = {} } = typeof page === "string" ? { body: page } : page;
    response.writeHead(status, { "content-type": "text/html", ...headers }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  const { port } = server.address() as AddressInfo;
  return { url: `${tls ? "https" : "http"}://127.0.0.1:${port}`, port, pages, hits, close };
}

export const redirectTo = (location: string): Page => ({ status: 302, headers: { location } });
export const typed = (type: string, body: string | Buffer, more = {}): Page => ({
  body,
  headers: { "content-type": type, ...more },
});
