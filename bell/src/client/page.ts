/** Absent in a worker and in Node. */
export const page = globalThis.document as Document | undefined;
