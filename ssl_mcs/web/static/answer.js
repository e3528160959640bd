// The screen that asks about one row at a time.

import { firstChoices, typedChoices } from "./choices.js";
import { byId, isolated, make, percent, setText, showCells } from "./dom.js";
import { act, onNews } from "./server.js";

const input = byId("name");
// The row and its choices stay as they were first shown, so that no key changes under a finger.
let question = null;
let names = [];
let choices = [];
let active = -1;
let isBusy = false;

export const shownKey = () => question?.key ?? "";

function showQuestion(next, state) {
  question = next;
  names = state.classes.map(({ name }) => name);
  byId("answering").hidden = !next;
  byId("asked").classList.toggle("audit", Boolean(next?.isAudit));
  showCells(byId("cells"), next?.cells ?? []);
  if (!next) {
    const isLearning = state.nLearnt < state.nActions;
    setText("question", isLearning ? "Choosing more rows…" : "No row is left to ask about");
    setText("purpose", "");
    return;
  }
  setText(
    "question",
    `Row ${next.line.toLocaleString("en")}${next.isAudit ? ", drawn for an audit" : ""}`,
  );
  const isMarked = next.cells.some(({ parts }) => parts.length > 1);
  const purpose = isMarked
    ? `What is marked points to ${next.choices[0].name}.`
    : "Which class is it?";
  setText(
    "purpose",
    next.isAudit ? "Your own answer measures the accuracy, so nothing is suggested." : purpose,
  );
  showChoices();
  if (!byId("answer").hidden && document.activeElement === document.body) input.focus();
}

function showChoices() {
  const typed = input.value.trim();
  choices = typed
    ? typedChoices(typed, question.choices, names)
    : firstChoices(question.choices, names);
  const hasKeys = choices.some(({ key }) => key);
  input.placeholder = `${hasKeys ? "Press a number, or type" : "Type"} a class and press Enter`;
  byId("choices").replaceChildren(...choices.map(option));
  activate(typed || question.choices.length ? 0 : -1);
}

function option({ name, key, chance, isNew }, place) {
  const element = make("div", {
    id: `choice-${place}`,
    role: "option",
    onclick: () => answer(name),
  });
  if (key) element.append(make("kbd", {}, key));
  if (isNew) element.append(make("span", { className: "note" }, "New class"));
  element.append(isolated(name));
  if (isNew && place > 0) element.append(make("kbd", {}, "Shift Enter"));
  if (chance !== undefined && names.length > 1)
    element.append(make("span", { className: "note" }, percent(chance)));
  element.onmousedown = (event) => event.preventDefault(); // the keys go on working
  return element;
}

function activate(place) {
  active = place;
  for (const [other, element] of [...byId("choices").children].entries())
    element.ariaSelected = other === place;
  input.setAttribute("aria-activedescendant", place < 0 ? "" : `choice-${place}`);
}

/** One thing at a time, or a second key would answer a row that nobody has seen. */
async function send(action, body) {
  if (isBusy || !question) return;
  isBusy = true;
  const typed = input.value;
  input.value = "";
  const key = question.key;
  const isTaken = await act(action, { key, ...body });
  isBusy = false;
  if (!isTaken && question?.key === key) {
    input.value = typed;
    showChoices();
  }
  input.focus();
}

const answer = (name) => send("answer", { name });

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const onThisKey = input.value === "" && choices.find(({ key }) => key === event.key);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && choices.length)
    activate((Math.max(active, -step) + step + choices.length) % choices.length);
  else if (event.key === "PageDown" || event.key === "PageUp") {
    byId("cells").scrollBy(0, (event.key === "PageDown" ? 0.8 : -0.8) * byId("cells").clientHeight);
  } else if (event.key === "Escape") {
    input.value = "";
    showChoices();
  } else if (onThisKey) {
    if (!event.repeat) answer(onThisKey.name);
  } else if (event.key === "Enter") {
    const name = event.shiftKey ? input.value.trim() : choices[active]?.name;
    if (name && !event.repeat) answer(name);
  } else if (event.key === "ArrowRight" && input.value === "") {
    if (!event.repeat) send("skip");
  } else return;
  event.preventDefault();
}

input.addEventListener("keydown", onKey);
input.addEventListener("input", showChoices);
byId("skip").addEventListener("click", () => send("skip"));

onNews(({ state, question: next, isOpen, isAudit }, action) => {
  const classes = state.classes.map(({ name }) => name);
  const isAsShown = isOpen && isAudit === question?.isAudit && String(classes) === String(names);
  if (!action && isAsShown) return;
  if (!action && next?.key !== question?.key) input.value = ""; // those letters were for another row
  showQuestion(next, state);
});
