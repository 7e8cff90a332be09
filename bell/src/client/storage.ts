// Values in `localStorage`, as JSON. It may be missing, blocked, full or damaged, and nothing here
// throws: what cannot be kept lasts as long as the page.

const BIGINTS = ["id", "ids", "seenUpTo", "version"];
const DATES = ["firstAt", "createdAt"];

export function load(key: string): unknown {
  return attempt(() => JSON.parse(localStorage.getItem(key) ?? "", revive) as unknown);
}

/** With no value it removes the key. */
export function save(key: string, value?: object): void {
  attempt(() => {
    if (value) localStorage.setItem(key, JSON.stringify(value, flatten));
    else localStorage.removeItem(key);
  });
}

/** In order. */
export function keysUnder(prefix: string): string[] {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  return keys.filter((key) => key.startsWith(prefix)).sort();
}

function flatten(_name: string, value: unknown): unknown {
  return typeof value === "bigint" ? String(value) : value;
}

function revive(name: string, value: string | string[]): unknown {
  if (BIGINTS.includes(name)) return Array.isArray(value) ? value.map(BigInt) : BigInt(value);
  return DATES.includes(name) ? new Date(String(value)) : value;
}

function attempt<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
