import type { BrowserContext } from "@playwright/test";

/**
 * From now on the pages' timers fire only when the test runs the clock on. The date stays as it
 * is, since the replica would refuse requests from the future.
 */
export async function takeOverTimers(context: BrowserContext): Promise<void> {
  const now = Date.now();
  await context.clock.install({ time: now - 1000 });
  await context.clock.pauseAt(now);
  await context.clock.setFixedTime(now);
}
