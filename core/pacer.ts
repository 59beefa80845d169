import { setImmediate } from "node:timers/promises";

/** Call the result in a long loop of file operations, so that chats are served meanwhile. */
export function pacer(): () => Promise<void> | undefined {
  let count = 0;
  return () => (++count % 50 === 0 ? setImmediate() : undefined);
}
