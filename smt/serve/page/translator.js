// Translating as the user types, around the options that they have picked.

import { Latest, byId, onTyping, report, signed } from "./common.js";
import * as menu from "./menu.js";
import * as words from "./words.js";

const EXPLAIN_PAUSE = 300; // Milliseconds. An explanation costs many translations.

const text = byId("text"), instead = byId("instead"), frame = byId("explanation");
const translating = new Latest(byId("target"));
const listing = new Latest(byId("menu"));
const explaining = new Latest(byId("why"));

let model = null;
let explainTimer;
let lines = []; // What the server said of each line.
let explained = 0; // The line that was last touched.

export function open(chosen) {
  model = chosen;
  byId("source-name").textContent = model.source.name;
  byId("target-name").textContent = model.target.name;
  text.lang = byId("source").lang = model.source.code;
  for (const id of ["target", "spoken", "menu", "instead"]) byId(id).lang = model.target.code;
  byId("tokenised").hidden = !model.pretokenized;
  translate([]);
}

export function close() {
  model = null;
  translating.cancel();
  show([]);
}

function translate(picks, then = () => {}) {
  if (!model) return;
  if (text.value.trim()) {
    return translating.ask("phrases", { model: model.name, q: text.value, picks }, (answer) => {
      show(answer ?? []);
      then();
    });
  }
  translating.cancel();
  report();
  show([]);
}

function show(answer) {
  lines = answer;
  listing.cancel();
  menu.close();
  words.draw(lines);
  byId("spoken").textContent = translation();
  byId("actions").hidden = !lines.length;
  byId("reset").hidden = !picks().length;
  byId("copy").textContent = "Copy";
  explaining.cancel();
  clearTimeout(explainTimer);
  explainTimer = setTimeout(explain, lines.length ? EXPLAIN_PAUSE : 0);
}

const translation = () => lines.map((line) => line.text).join("\n");

// The picks that stand, at their places in the text as it is now. An edit drops those it touches.
function picks() {
  const now = text.value.split("\n");
  return lines.flatMap(({ source, phrases }, was) => {
    const line = now[was] !== source && now.includes(source) ? now.indexOf(source) : was;
    const before = [...source], after = [...(now[line] ?? "")];
    const head = shared(before, after), shift = after.length - before.length;
    const tail = shared(before.slice(head).reverse(), after.slice(head).reverse());
    return phrases
      .filter(({ chosen, start, end }) => chosen && (end <= head || start >= before.length - tail))
      .map(({ start, end, words }) => {
        const moved = end <= head ? 0 : shift;
        return { line, start: start + moved, end: end + moved, words };
      });
  });
}

function shared(one, other) {
  const differs = one.findIndex((character, at) => character !== other[at]);
  return differs < 0 ? one.length : differs;
}

function offer(button) {
  const span = words.spanOf(button), side = button.closest(".words");
  const { line, start, end } = span;
  const q = lines.map(({ source }) => source).join("\n");
  if (q !== text.value) return; // These words are about to be replaced.
  const now = lines[line].phrases.find((phrase) => phrase.start === start && phrase.end === end);
  const others = picks().filter((p) => p.line !== line || p.end <= start || end <= p.start);
  const choose = (picks) => () => translate(picks, () => words.focusOn(span, side));
  explained = line;
  listing.ask("options", { model: model.name, q, picks: picks(), line, start, end }, (options) => {
    if (!options) return;
    const items = options.map((option, rank) => ({
      text: option.text || "(nothing)",
      note: rank ? signed(option.score - options[0].score, 2) : "best",
      detail: option.sentence,
      checked: option.words.join(" ") === now?.words.join(" "),
      choose: choose([...others, { line, start, end, words: option.words }]),
    }));
    if (others.length < picks().length) {
      items.unshift({ text: "Let the model choose", choose: choose(others) });
    }
    menu.open(button, span.text, items);
    words.light(button);
  });
}

function explain() {
  const filled = (line) => line?.source.trim();
  const line = filled(lines[explained]) ? lines[explained] : lines.findLast(filled);
  byId("why").hidden = !line || byId("explain").ariaExpanded !== "true";
  if (byId("why").hidden) return explaining.cancel();
  const picked = line.phrases.some(({ chosen }) => chosen) ? line.text : null;
  const mine = instead.value.trim() || picked;
  const body = { model: model.name, q: line.source, instead: mine, format: "html" };
  explaining.ask("explain", body, (page) => (frame.srcdoc = page ?? ""));
}

// The frame runs no scripts, so it is fitted to its content from here.
const fitting = new ResizeObserver(([{ target }]) => {
  requestAnimationFrame(() => (frame.style.height = `${target.offsetHeight + 2}px`));
});
frame.addEventListener("load", () => {
  fitting.disconnect();
  fitting.observe(frame.contentDocument.documentElement);
});

onTyping(text, () => {
  explained = text.value.slice(0, text.selectionStart).split("\n").length - 1;
  translate(picks());
});
onTyping(instead, explain, EXPLAIN_PAUSE);
text.addEventListener("input", () => listing.cancel());
for (const side of document.querySelectorAll(".words")) {
  side.addEventListener("click", ({ target, detail }) => {
    const button = target.closest(words.BUTTON);
    const isSelecting = detail && !getSelection().isCollapsed;
    if (button && !isSelecting) offer(button);
  });
}
byId("explain").addEventListener("click", ({ target }) => {
  target.ariaExpanded = String(target.ariaExpanded !== "true");
  explain();
});
byId("reset").addEventListener("click", () => {
  byId("explain").focus();
  translate([]);
});
byId("copy").hidden = !navigator.clipboard; // It needs loopback or HTTPS.
byId("copy").addEventListener("click", ({ target }) => {
  navigator.clipboard.writeText(translation()).then(
    () => (target.textContent = "Copied"),
    () => report("The browser did not allow copying."),
  );
});
