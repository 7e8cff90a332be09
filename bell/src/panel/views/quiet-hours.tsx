import type { TargetedEvent, VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { QuietHours } from "../../client/model.js";
import type { PanelContext } from "../context.js";
import { browserZone, zoneChoices } from "../zones.js";

type Field = HTMLInputElement | HTMLSelectElement;

/** A time field changes at each key, so edits wait in a draft for Save. */
export function QuietHoursForm(props: PanelContext & { saved?: QuietHours }): VNode {
  const { inbox, strings, memory, announce, saved, draft, setDraft } = props;
  const hours = draft ?? saved;
  const hasSameTimes = !!draft && draft.start === draft.end;
  const zone = hours?.zone;
  const zones = useMemo(() => (zone ? zoneChoices(zone) : []), [zone]);

  const toggle = (): void => {
    if (saved) memory.quietHours = saved;
    setDraft(() => undefined);
    const usual = memory.quietHours ?? { start: "22:00", end: "07:00", zone: browserZone() };
    const text = saved ? strings.turnedOff : strings.turnedOn;
    void inbox.setQuietHours(saved ? null : usual).then((done) => done && announce({ text }));
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    if (!hasSameTimes) saveDraft(props);
  };
  const field = (shown: QuietHours, name: keyof QuietHours) => ({
    value: shown[name],
    required: true,
    onInput: ({ currentTarget: { value } }: TargetedEvent<Field>) =>
      setDraft(() => ({ ...shown, [name]: value })),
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
          onClick={toggle}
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
              {zones.map(({ zone, label }) => (
                <option key={zone} value={zone}>
                  {label}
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

export function saveDraft({ inbox, strings, announce, draft, setDraft }: PanelContext): void {
  if (!draft) return;
  setDraft(() => undefined);
  void inbox.setQuietHours(draft).then((done) => {
    if (done) announce({ text: strings.saved });
    // What was typed comes back if it could not be saved.
    else setDraft((newer) => newer ?? draft);
  });
}
