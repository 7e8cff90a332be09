import type { TargetedEvent, VNode } from "preact";
import { useState } from "preact/hooks";
import type { QuietHours } from "../../client/model.js";
import type { Context } from "../context.js";

type Field = HTMLInputElement | HTMLSelectElement;

export function QuietHoursForm(props: Context & { saved?: QuietHours }): VNode {
  const { inbox, strings, saved } = props;
  // A time field changes at each key, so edits wait for Save.
  const [draft, setDraft] = useState<QuietHours>();
  const hours = saved && (draft ?? saved);
  const hasSameTimes = !!draft && draft.start === draft.end;

  const save = (quietHours: QuietHours | null): void => {
    setDraft(undefined);
    // What was typed comes back if it could not be saved.
    void inbox.setQuietHours(quietHours).then((done) => {
      if (!done && quietHours === draft) setDraft((newer) => newer ?? draft);
    });
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    if (draft && !hasSameTimes) save(draft);
  };
  const field = (shown: QuietHours, name: keyof QuietHours) => ({
    value: shown[name],
    required: true,
    onInput: ({ currentTarget }: TargetedEvent<Field>) =>
      setDraft({ ...shown, [name]: currentTarget.value }),
  });

  return (
    <section>
      <div class="line">
        <div>
          <h3 id="quiet">{strings.quietHours}</h3>
          <p class="hint">{strings.quietHoursHint}</p>
        </div>
        <button
          class="switch"
          role="switch"
          aria-labelledby="quiet"
          aria-checked={!!saved}
          onClick={() => save(saved ? null : { start: "22:00", end: "07:00", zone: browserZone() })}
        />
      </div>
      {hours && (
        <form onSubmit={submit}>
          <label>
            {strings.from}
            <input type="time" {...field(hours, "start")} />
          </label>
          <label>
            {strings.until}
            <input type="time" {...field(hours, "end")} />
          </label>
          <label>
            {strings.zone}
            <select {...field(hours, "zone")}>
              {zones(saved.zone).map((zone) => (
                <option key={zone} value={zone}>
                  {zone.replaceAll("_", " ")}
                </option>
              ))}
            </select>
          </label>
          <button class="button primary" aria-disabled={!draft || hasSameTimes}>
            {strings.save}
          </button>
          {hasSameTimes && (
            <p class="alarm" role="alert">
              {strings.sameTimes}
            </p>
          )}
        </form>
      )}
    </section>
  );
}

function browserZone(): string {
  return new Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** A browser lists one name for each zone, which may not be the saved one, or even its own. */
function zones(saved: string): string[] {
  return [...new Set([saved, browserZone(), ...Intl.supportedValuesOf("timeZone")])].sort();
}
