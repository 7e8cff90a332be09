// `notify-bell/react`: the main entry point, with the element's types for React 19's JSX.

import type { DetailedHTMLProps, HTMLAttributes } from "react";
import type { BellEvents, NotifyBell, Strings } from "./notify-bell.js";

export * from "./notify-bell.js";

type Listeners = {
  [Name in keyof BellEvents as `on${Name}`]?: (event: CustomEvent<BellEvents[Name]>) => void;
};

export interface NotifyBellProps
  extends
    DetailedHTMLProps<HTMLAttributes<NotifyBell>, NotifyBell>,
    Partial<Pick<NotifyBell, "agentOptions" | "icons" | "open">>,
    Listeners {
  "canister-id": string;
  host?: string;
  "page-size"?: number | string;
  theme?: "light" | "dark" | "system";
  identity?: NotifyBell["identity"];
  strings?: Partial<Strings>;
}

declare module "react" {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- React declares its elements in one
  namespace JSX {
    interface IntrinsicElements {
      "notify-bell": NotifyBellProps;
    }
  }
}
