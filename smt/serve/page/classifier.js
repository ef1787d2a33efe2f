// A field for each column, and the label with its posteriors and deciding features.

import { Latest, byId, element, onTyping, report, signed } from "./common.js";

const MOST_LABELS = 8;
const classifying = new Latest(byId("posteriors"));

let model = null;

export function open(chosen) {
  model = chosen;
  byId("fields").replaceChildren(...model.columns.flatMap(field));
}

export function close() {
  model = null;
  classifying.cancel();
  show(null);
}

function field({ name, kind }, k) {
  const properties = { id: `field-${k}`, dir: "auto", placeholder: kind, spellcheck: false };
  const isAlone = model.columns.length === 1;
  const title = /^\d+$/.test(name) ? (isAlone ? "Input" : `Column ${name}`) : name;
  return [
    element("label", { className: "heading", htmlFor: properties.id }, title),
    element(kind === "text" ? "textarea" : "input", properties),
  ];
}

function classify() {
  if (!model) return;
  const cells = model.columns.map(({ name }, k) => [name, byId(`field-${k}`).value]);
  if (cells.some(([, cell]) => cell.trim())) {
    return classifying.ask("classify", { model: model.name, q: Object.fromEntries(cells) }, show);
  }
  classifying.cancel();
  report();
  show(null);
}

function show(result) {
  byId("label").textContent = result?.label ?? "";
  byId("posteriors").replaceChildren(...(result ? posteriors(result) : []));
  byId("evidence").replaceChildren(...(result?.evidence.length ? evidence(result) : []));
}

function posteriors({ posterior }) {
  const ranked = Object.entries(posterior).sort((a, b) => b[1] - a[1]).slice(0, MOST_LABELS);
  const rows = ranked.map(([label, share]) => row(label, share, `${(100 * share).toFixed(1)}%`));
  return [element("caption", {}, "Posterior probability"), ...rows];
}

// A null stands for infinite odds: the runner-up could not have had the feature.
function evidence({ label, runner_up: rival, evidence: features }) {
  const most = Math.max(1e-9, ...features.map((feature) => Math.abs(feature.log_odds)));
  const rows = features.map(({ column, feature, log_odds: odds }) => {
    const name = model.columns.length > 1 ? `${column}: ${feature}` : feature;
    return odds === null ? row(name, 1, "∞") : row(name, odds / most, signed(odds, 2));
  });
  return [element("caption", {}, `Deciding features: log odds of ${label} against ${rival}`), ...rows];
}

function row(name, share, figure) {
  const bar = element("div", { className: share < 0 ? "bar against" : "bar" });
  bar.style.width = `${100 * Math.abs(share)}%`;
  const heading = element("th", { scope: "row", dir: "auto" }, name);
  return element("tr", {}, heading, element("td", {}, bar), element("td", {}, figure));
}

onTyping(byId("fields"), classify);
