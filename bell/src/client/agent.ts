import { HttpAgent, type HttpAgentOptions, type Identity } from "@icp-sdk/core/agent";
import type { InboxOptions } from "./model.js";

/** A boundary node holds an update's request open for about half of this. */
const REQUEST_TIMEOUT_MS = 20_000;

export function isLoopback(hostname: string): boolean {
  return /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/.test(hostname);
}

/**
 * An agent for one user, for good. A shared one could have its identity replaced under a
 * change in flight, and row ids mean something else in another user's inbox.
 */
export function createAgent({ host, agentOptions }: InboxOptions, identity: Identity): HttpAgent {
  const send = agentOptions?.fetch ?? fetch;
  const options: HttpAgentOptions = {
    host,
    // The inbox tries again by itself, and says so meanwhile.
    retryTimes: 1,
    ...agentOptions,
    identity,
    fetch: (url, init) =>
      send(url, {
        signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
        // An update goes on after the page has unloaded.
        keepalive: url instanceof URL && url.pathname.endsWith("/call"),
        ...init,
      }),
  };
  const agent = HttpAgent.createSync(options);
  // Only a network on this machine is trusted to name its own root key.
  return isLoopback(agent.host.hostname)
    ? HttpAgent.createSync({ shouldFetchRootKey: true, ...options })
    : agent;
}
