// Whatever comes from a table goes into the page through these, and so stays text.

export const byId = (id) => document.getElementById(id);

/** Make an element. Its children are nodes, or strings that become text. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Set a text only if it differs, or a screen reader would read it out again. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** A user's text, which cannot turn the direction of what is around it. */
export const isolated = (text) => make("bdi", {}, text);

export const percent = (share, decimals = 0) => `${(100 * share).toFixed(decimals)}%`;

export const counted = (amount, noun) =>
  `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;

/** Fill a list with a row's cells. Every second part of a cell is marked. */
export function showCells(list, cells) {
  const entry = ({ name, isText, parts }) => {
    const contents = parts.map((part, place) => (place % 2 ? make("mark", {}, part) : part));
    const className = isText ? "text" : "";
    return make(
      "div",
      { className },
      make("dt", {}, name),
      make("dd", { dir: "auto" }, ...contents),
    );
  };
  list.replaceChildren(...cells.toSorted((a, b) => b.isText - a.isText).map(entry));
  list.scrollTop = 0;
}

/** Fill a list of options, unless it has these already, and keep the one that is chosen. */
export function setOptions(list, names, none) {
  const options = names.map((name) => new Option(name, name));
  if (none) options.unshift(new Option(none, ""));
  const values = (all) => JSON.stringify([...all].map((option) => option.value));
  if (values(options) === values(list.options)) return;
  const chosen = list.value;
  list.replaceChildren(...options);
  if (names.includes(chosen)) list.value = chosen;
}

/** Ask a question, and return the place of the button that is pressed, or null. */
export function query(text, ...buttons) {
  const dialog = byId("query");
  setText("query-text", text);
  byId("query-buttons").replaceChildren(
    ...buttons.map((label, place) => make("button", { value: place }, label)),
    make("button", { value: "" }, "Cancel"),
  );
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "" ? null : Number(dialog.returnValue));
  });
}
