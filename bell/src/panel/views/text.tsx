import type { VNode } from "preact";
import type { Content } from "../../client/model.js";
import type { Context } from "../context.js";
import { capitalise } from "../describe.js";

type Props = Context & {
  of: Content;
  titleId?: string;
  pill?: string | false;
  at: Date;
  firstAt?: Date;
};

/** A title, a body and a time. */
export function Text(props: Props): VNode {
  const { inbox, strings, dates, of, titleId, pill, at, firstAt = at } = props;
  const [when, first] = [at, firstAt].map((date) => dates.relative(date, inbox.now()));
  const time = (date: Date, text: string): VNode => (
    <time dateTime={date.toISOString()} title={dates.exact(date)}>
      <bdi>{text}</bdi>
    </time>
  );
  return (
    <span class="text">
      <span class="headline">
        <span class="title clamp" part="title" id={titleId} dir="auto">
          {of.title}
        </span>
        {pill && (
          <bdi class="pill" part="pill">
            {pill}
          </bdi>
        )}
      </span>
      {of.body && (
        <span class="body clamp" part="body" dir="auto">
          {of.body}
        </span>
      )}
      <span class="meta" part="meta">
        {of.level === "urgent" && <bdi class="alarm">{strings.urgent}</bdi>}
        {time(at, when ? capitalise(when, dates.locale) : strings.justNow)}
        {first && first !== when && time(firstAt, strings.first(first))}
      </span>
    </span>
  );
}
