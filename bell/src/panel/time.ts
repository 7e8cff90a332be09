const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** Dates in one language. Formatters are costly to make, so a panel keeps one of these. */
export class Dates {
  readonly locale: string;
  readonly #relative: Intl.RelativeTimeFormat;
  readonly #day: Intl.DateTimeFormat;
  readonly #dayAndYear: Intl.DateTimeFormat;
  readonly #exact: Intl.DateTimeFormat;

  /** A `lang` that is absent or malformed means the browser's language. */
  constructor(lang?: string) {
    const locales = canonical(lang);
    this.#day = new Intl.DateTimeFormat(locales, { month: "short", day: "numeric" });
    this.#dayAndYear = new Intl.DateTimeFormat(locales, { dateStyle: "medium" });
    this.#exact = new Intl.DateTimeFormat(locales, { dateStyle: "full", timeStyle: "short" });
    this.locale = this.#day.resolvedOptions().locale;
    // In French and Russian, among others, the narrow style of "2 hours ago" is "-2 h".
    const style = this.locale.startsWith("en") ? "narrow" : "short";
    this.#relative = new Intl.RelativeTimeFormat(locales, { style, numeric: "auto" });
  }

  /** "2h ago", "yesterday", and after a week the date. Absent within the last minute. */
  relative(date: Date, now: Date): string | undefined {
    const age = now.getTime() - date.getTime();
    if (age < MINUTE) return undefined;
    if (age < HOUR) return this.#relative.format(-Math.floor(age / MINUTE), "minute");
    const days = Math.round((midnight(now) - midnight(date)) / DAY);
    if (age < DAY || days === 0) return this.#relative.format(-Math.floor(age / HOUR), "hour");
    if (days < 7) return this.#relative.format(-days, "day");
    return (date.getFullYear() === now.getFullYear() ? this.#day : this.#dayAndYear).format(date);
  }

  exact(date: Date): string {
    return this.#exact.format(date);
  }
}

function midnight(date: Date): number {
  return new Date(date).setHours(0, 0, 0, 0);
}

function canonical(lang?: string): string[] {
  try {
    return Intl.getCanonicalLocales(lang?.replace("_", "-"));
  } catch {
    return [];
  }
}
