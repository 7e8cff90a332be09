import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Earlier, Row } from "../../client/model.js";
import type { PanelContext } from "../context.js";
import { useSteady } from "../steady.js";
import { TextButton } from "./controls.js";
import { RowLink } from "./link.js";
import { Text } from "./text.js";

/** The texts that a merged row holds and does not show. */
export function EarlierTexts(props: PanelContext & { row: Row }): VNode {
  const { inbox, strings, frame, guard, row } = props;
  const [texts, setTexts] = useState<readonly Earlier[] | "loading" | "failed">("loading");
  const [tries, setTries] = useState(0);
  useSteady(frame, guard);

  // Read again when the row takes an event, or one of its texts expires.
  useLayoutEffect(() => {
    let isCurrent = true;
    void inbox.earlier(row).then((read) => isCurrent && setTexts(read ?? "failed"));
    return () => void (isCurrent = false);
  }, [inbox, row.version, row.earlier, tries]);

  if (typeof texts === "string") {
    return (
      <div class="earlier hint line" role="status">
        <p>{texts === "failed" ? strings.noEarlier : strings.loading}</p>
        {texts === "failed" && (
          <TextButton label={strings.retry} onClick={() => setTries(tries + 1)} />
        )}
      </div>
    );
  }
  return (
    <ul class="earlier" part="earlier" aria-label={strings.earlier}>
      {texts.map((text) => {
        const content = <Text {...props} of={text} at={text.at} />;
        return (
          <li key={JSON.stringify(text)}>
            {text.link ? (
              <RowLink {...props} class="entry" href={text.link}>
                {content}
              </RowLink>
            ) : (
              <div class="entry selectable">{content}</div>
            )}
          </li>
        );
      })}
    </ul>
  );
}
