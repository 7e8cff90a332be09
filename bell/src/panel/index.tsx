// The panel's entry point. It is a bundle of its own, which the element loads when idle or wanted.

import { render } from "preact";
import { adoptStyles } from "../element/sheets.js";
import type { Mount } from "./context.js";
import css from "./styles/index.css";
import { Root } from "./views/root.js";

export function draw(mount: Mount): void {
  adoptStyles(mount.frame.getRootNode() as ShadowRoot, css);
  render(<Root {...mount} />, mount.frame);
}

export function erase(frame: HTMLElement): void {
  render(null, frame);
}
