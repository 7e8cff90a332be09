import { Ed25519KeyIdentity } from "@icp-sdk/core/identity";
import "notify-bell";

interface Config {
  host: string;
  canisterId: string;
  users: { name: string; principal: string; key: number[] }[];
}

const USER_KEY = "demo-user";
/** A post and a warning are delivered by timers, a few rounds after the button's call returns. */
const REFRESH_AFTER_MS = [0, 500, 1500, 3000, 6000, 12_000, 20_000];

const bell = find("notify-bell");
const connect = find("button", "#connect");
const picker = find("select", "#user");
const cues = find("fieldset", "#cues");
const status = find("p", "#status");

const config = (await (await fetch("/config.json")).json()) as Config;
bell.setAttribute("host", config.host);
bell.setAttribute("canister-id", config.canisterId);
picker.append(...config.users.map(({ name, principal }) => new Option(name, principal)));

signIn(localStorage.getItem(USER_KEY));
connect.disabled = false;
connect.onclick = () => signIn(bell.identity ? null : picker.value);
picker.onchange = () => signIn(picker.value);
for (const button of cues.querySelectorAll("button")) button.onclick = () => void play(button);

bell.addEventListener("notify-navigate", (event) => {
  event.preventDefault();
  status.textContent = `An app would now show ${event.detail.href}.`;
});
bell.addEventListener("notify-unread", ({ detail: { unread } }) => {
  document.title = unread > 0 ? `(${unread}) notify demo` : "notify demo";
});

function signIn(principal: string | null): void {
  const user = config.users.find((user) => user.principal === principal);
  bell.identity = user && Ed25519KeyIdentity.generate(Uint8Array.from(user.key));
  localStorage.setItem(USER_KEY, user?.principal ?? "");
  if (user) picker.value = user.principal;
  picker.hidden = cues.disabled = !user;
  connect.textContent = user ? "Disconnect" : "Connect";
  connect.classList.toggle("primary", !user);
  status.textContent = "";
}

async function play(button: HTMLButtonElement): Promise<void> {
  status.textContent = "Sending…";
  try {
    const response = await fetch("/cues", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ cue: button.value, recipient: picker.value }),
    });
    if (!response.ok) throw new Error(await response.text());
    status.textContent = "Sent. Open the bell.";
    for (const delay of REFRESH_AFTER_MS) setTimeout(() => void bell.refresh(), delay);
  } catch (error) {
    status.textContent = `That was not sent. Is scripts/demo still running? (${String(error)})`;
  }
}

function find<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  id = "",
): HTMLElementTagNameMap[Tag] {
  const element = document.querySelector<HTMLElementTagNameMap[Tag]>(tag + id);
  if (!element) throw new Error(`The page has no ${tag}${id}`);
  return element;
}
