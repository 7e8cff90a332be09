import process from "node:process";

/** Prints the figures that the benchmarks attach, as one line of JSON. */
export default class FiguresReporter {
  #figures = [];

  onTestEnd(_test, { attachments, errors }) {
    for (const error of errors) this.onError(error);
    for (const { name, contentType, body } of attachments) {
      if (contentType === "application/json") this.#figures.push({ name, value: JSON.parse(body) });
    }
  }

  onError({ message }) {
    process.stderr.write(`${message}\n`);
  }

  onEnd() {
    process.stdout.write(`${JSON.stringify(this.#figures)}\n`);
  }
}
