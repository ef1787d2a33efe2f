import * as classifier from "./classifier.js";
import { ask, byId, element, report } from "./common.js";
import * as translator from "./translator.js";

const views = { translator, classifier };

function describe(model) {
  if (model.kind === "classifier") return `Classifier (${model.name})`;
  return `${model.source.name} → ${model.target.name} (${model.name})`;
}

function choose(model) {
  report();
  for (const [kind, view] of Object.entries(views)) {
    byId(kind).hidden = kind !== model.kind;
    view.close();
  }
  views[model.kind].open(model);
}

try {
  const models = await ask("models"), select = byId("model");
  select.append(...models.map((model) => element("option", { value: model.name }, describe(model))));
  select.addEventListener("change", () => choose(models[select.selectedIndex]));
  choose(models[0]);
  document.querySelector("main > :not([hidden]) :is(textarea, input)").focus();
} catch (error) {
  report(error.message);
}
