/** Chromium lists these zones by names that the IANA has since replaced. */
const RENAMED: Record<string, string> = {
  "Africa/Asmera": "Africa/Asmara",
  "America/Coral_Harbour": "America/Atikokan",
  "America/Godthab": "America/Nuuk",
  "Asia/Calcutta": "Asia/Kolkata",
  "Asia/Katmandu": "Asia/Kathmandu",
  "Asia/Rangoon": "Asia/Yangon",
  "Asia/Saigon": "Asia/Ho_Chi_Minh",
  "Atlantic/Faeroe": "Atlantic/Faroe",
  "Europe/Kiev": "Europe/Kyiv",
  "Pacific/Enderbury": "Pacific/Kanton",
  "Pacific/Ponape": "Pacific/Pohnpei",
  "Pacific/Truk": "Pacific/Chuuk",
};

export function browserZone(): string {
  return currentName(new Intl.DateTimeFormat().resolvedOptions().timeZone);
}

/** A list finds what is typed by its labels' starts, so each starts with its city. */
export function zoneChoices(saved: string): { zone: string; label: string }[] {
  const listed = Intl.supportedValuesOf("timeZone").map(currentName);
  return [...new Set([saved, browserZone(), "UTC", ...listed])]
    .map((zone) => ({ zone, label: zone.split("/").reverse().join(", ").replaceAll("_", " ") }))
    .sort((a, b) => a.label.localeCompare(b.label, "en"));
}

function currentName(zone: string): string {
  return RENAMED[zone] ?? zone;
}
