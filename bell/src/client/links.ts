const ALLOWED_START = /^(https?:\/\/|\/(?!\/))/i;
// Browsers drop tabs and newlines from an address, and read a backslash as a slash.
const DISGUISES = /[\p{Cc}\\]/u;

/** The gate's link check again (rule 4.4): a query's reply is one node's word. */
export function isSafeLink(link: string): boolean {
  return ALLOWED_START.test(link) && !DISGUISES.test(link);
}
