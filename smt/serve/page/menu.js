// The list of options under a phrase.

import { byId, element, stepped } from "./common.js";

const menu = byId("menu");
let opener = null;

// Each item is {text, note, detail, checked, choose}.
export function open(button, title, items) {
  close();
  opener = button;
  opener.ariaExpanded = "true";
  menu.ariaLabel = `Options for ${title}`;
  const entries = items.map(entry);
  const empty = element("p", { className: "hint" }, "The model has no options for this.");
  menu.replaceChildren(element("p", { className: "title", dir: "auto" }, title), ...entries);
  if (!entries.length) menu.append(empty);
  menu.hidden = false;
  const box = [...button.getClientRects()].at(-1), room = document.documentElement.clientWidth;
  // Below the whole line if that is near, so as to hide none of it.
  const below = button.parentElement.getBoundingClientRect().bottom;
  menu.style.top = `${scrollY + (below - box.bottom < 100 ? below : box.bottom) + 6}px`;
  menu.style.left = `${Math.max(8, Math.min(box.left - 12, room - menu.offsetWidth - 8))}px`;
  (entries[items.findIndex((item) => item.checked)] ?? entries[0])?.focus();
}

export function close() {
  if (menu.contains(document.activeElement)) opener.focus();
  opener?.removeAttribute("aria-expanded");
  menu.hidden = true;
}

function entry({ text, note = "", detail = "", checked = false, choose }) {
  const properties = { role: "menuitemradio", ariaChecked: String(checked), tabIndex: -1 };
  const button = element(
    "button",
    properties,
    element("span", { className: "option", dir: "auto" }, text),
    element("span", { className: "note" }, note),
    element("span", { className: "detail", dir: "auto" }, detail),
  );
  button.addEventListener("click", () => {
    close();
    choose();
  });
  return button;
}

menu.addEventListener("keydown", (event) => {
  stepped(event, [...menu.querySelectorAll("button")])?.focus();
});
document.addEventListener("keydown", ({ key }) => (key === "Escape" || key === "Tab") && close());
document.addEventListener("pointerdown", ({ target }) => menu.contains(target) || close());
