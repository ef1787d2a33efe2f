// Making elements and asking the server. Text from users and models only ever becomes text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function report(message = "") {
  byId("problem").textContent = message;
}

export async function ask(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  const request = body && { method: "POST", headers, body: JSON.stringify(body), signal };
  const response = await fetch(path, request).catch(() => {
    throw new Error("The server does not answer. Is smt serve still running?");
  });
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const answer = await (isJson ? response.json() : response.text());
  if (!response.ok) throw new Error(answer.error ?? answer);
  return answer;
}

// Requests of one kind, of which only the newest may change the page.
export class Latest {
  #controller = null;

  constructor(region) {
    this.region = region;
  }

  cancel() {
    this.#controller?.abort();
    this.region.ariaBusy = "false";
  }

  // `show` gets the answer, or null if there was an error.
  async ask(path, body, show) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    this.region.ariaBusy = "true";
    let answer = null, problem = "";
    try {
      answer = await ask(path, body, signal);
    } catch (error) {
      problem = error.message;
    }
    if (signal.aborted) return;
    report(problem);
    this.region.ariaBusy = "false";
    show(answer);
  }
}

// Calls back when typing pauses, but never while an input method is still composing a word.
export function onTyping(field, callback, pause = 80) {
  let timer;
  const restart = (event) => {
    clearTimeout(timer);
    if (!event.isComposing && event.type !== "compositionstart") timer = setTimeout(callback, pause);
  };
  for (const type of ["input", "compositionstart", "compositionend"]) {
    field.addEventListener(type, restart);
  }
}

// The item that an arrow key, Home or End leads to, if the event is one of those.
export function stepped(event, items) {
  const at = items.indexOf(document.activeElement);
  const right = getComputedStyle(event.target).direction === "rtl" ? -1 : 1;
  const to = {
    ArrowRight: at + right, ArrowLeft: at - right, ArrowDown: at + 1, ArrowUp: at - 1,
    Home: 0, End: items.length - 1,
  }[event.key];
  if (to === undefined || event.altKey || event.metaKey) return undefined;
  event.preventDefault();
  return items[Math.max(0, Math.min(to, items.length - 1))];
}

export function signed(number, digits) {
  return (number < 0 ? "−" : "+") + Math.abs(number).toFixed(digits);
}
