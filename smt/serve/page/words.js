// Both sides of a translation as words that light up their links. The server counts code points.

import { byId, element, stepped } from "./common.js";

export const BUTTON = "[role=button]";

const sides = { source: byId("source"), target: byId("target") };
const meanings = new WeakMap(); // For a word or a button: what it lights up, and what it stands for.

export function draw(lines) {
  const rows = lines.map(drawLine);
  for (const [name, side] of Object.entries(sides)) {
    side.replaceChildren(...rows.map((row) => row[name]));
    side.querySelector(BUTTON)?.setAttribute("tabindex", 0);
  }
}

// The line, and the characters of it, that a button offers options for.
export const spanOf = (button) => meanings.get(button).span;

export function focusOn({ line, start }, side) {
  const buttons = [...side.querySelectorAll(BUTTON)];
  const covers = (span) => span.line === line && span.start <= start && start < span.end;
  (buttons.find((button) => covers(spanOf(button))) ?? buttons[0] ?? byId("text")).focus();
}

function drawLine(revision, line) {
  const { links, phrases, source_words: sourceWords, target_words: targetWords } = revision;
  const source = [...revision.source], target = [...revision.text];
  const cut = (text, start, end) => text.slice(start, end).join("");
  const word = (text, { start, end }) =>
    element("span", { className: "word" }, cut(text, start, end));
  const sources = sourceWords.map((place) => word(source, place));
  const targets = targetWords.map((place) => word(target, place));
  const members = phrases.map(() => []);

  sourceWords.forEach(({ start, end, phrase }, i) => {
    const span = { line, start, end, text: cut(source, start, end) };
    asButton(sources[i], { span, linked: [sources[i]], phrase: members[phrase] });
    sources[i].classList.toggle("chosen", phrases[phrase].chosen);
    members[phrase].push(sources[i]);
  });
  targetWords.forEach(({ phrase }, j) => {
    meanings.set(targets[j], { linked: [targets[j]], phrase: members[phrase] });
  });
  for (const [i, j] of links) {
    meanings.get(sources[i]).linked.push(targets[j]);
    meanings.get(targets[j]).linked.push(sources[i]);
  }

  const row = element("div", { dir: "auto" });
  let button, written = 0;
  targetWords.forEach((place, j) => {
    const gap = cut(target, written, place.start), { start, end, chosen } = phrases[place.phrase];
    if (targetWords[j - 1]?.phrase === place.phrase) {
      button.append(gap);
    } else {
      button = element("span", { className: chosen ? "phrase chosen" : "phrase" });
      const span = { line, start, end, text: cut(source, start, end) };
      asButton(button, { span, linked: [], phrase: members[place.phrase] });
      members[place.phrase].push(button);
      row.append(gap, button);
    }
    button.append(targets[j]);
    meanings.get(button).linked.push(...meanings.get(targets[j]).linked);
    written = place.end;
  });
  row.append(cut(target, written));
  return { source: element("div", { dir: "auto" }, ...sources), target: row };
}

// A real button could neither wrap nor be selected along with the text around it.
function asButton(button, meaning) {
  Object.assign(button, { role: "button", tabIndex: -1, ariaHasPopup: "menu" });
  meanings.set(button, meaning);
}

export function light(node) {
  for (const lit of document.querySelectorAll(".linked, .together")) {
    lit.classList.remove("linked", "together");
  }
  const { linked = [], phrase = [] } = meanings.get(node) ?? {};
  linked.forEach((word) => word.classList.add("linked"));
  phrase.forEach((part) => part.classList.add("together"));
}

// Each side is one stop for Tab, and the arrow keys move within it.
for (const side of Object.values(sides)) {
  const buttons = () => [...side.querySelectorAll(BUTTON)];
  const rest = () => light(document.querySelector(".words [aria-expanded=true], .words :focus"));
  side.addEventListener("mouseover", (event) => light(event.target));
  side.addEventListener("mouseleave", rest);
  side.addEventListener("focusout", rest);
  side.addEventListener("keydown", (event) => {
    stepped(event, buttons())?.focus();
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    event.target.click();
  });
  side.addEventListener("focusin", ({ target }) => {
    buttons().forEach((button) => (button.tabIndex = button === target ? 0 : -1));
    light(target);
  });
}
