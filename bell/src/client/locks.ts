/** What one tab writes to `localStorage` reaches the others a little later than its lock does. */
const LINGER_MS = 1000;

/** Absent on a page that is not served securely, and in Node before version 24. */
const locks = (globalThis.navigator as Partial<Navigator> | undefined)?.locks;

/** Runs `work` once no other tab holds `name`. A page that unloads lets go of what it held. */
export function withLock(name: string, work: () => Promise<void> | void): void {
  const hold = async (): Promise<void> => {
    await work();
    await new Promise((resolve) => setTimeout(resolve, LINGER_MS));
  };
  // A browser that blocks storage refuses locks too.
  if (locks) locks.request(name, hold).catch(work);
  else queueMicrotask(() => void work());
}
