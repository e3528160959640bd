// The screen that lists all rows, to search them and to label many at once.

import { byId, counted, isolated, make, percent, setOptions, setText, showCells } from "./dom.js";
import { act, onNews, request } from "./server.js";

const form = byId("filters");
const selected = new Set();
let page = 0;
let nLoads = 0;
let loadedAt = "";

function filters() {
  const { least, most, ...others } = Object.fromEntries(new FormData(form));
  return { ...others, least: (least || 0) / 100, most: (most || 100) / 100, page };
}

export async function loadRows() {
  nLoads += 1;
  const load = nLoads;
  const reply = await request("rows", filters());
  if (load !== nLoads || reply.error) return;
  page = reply.page;
  const focused = byId("rows").contains(document.activeElement) && document.activeElement.id;
  byId("rows").replaceChildren(...reply.rows.map(listed));
  if (focused) byId(focused)?.focus();
  setText("page", `Page ${page + 1} of ${reply.nPages}, ${counted(reply.nRows, "row")}`);
  byId("previous").ariaDisabled = page === 0;
  byId("next").ariaDisabled = page === reply.nPages - 1;
  showSelection();
}

function listed({ key, line, text, label, source, confidence, marks, suggestion }) {
  const box = make("input", {
    type: "checkbox",
    id: `box-${key}`,
    value: key,
    ariaLabel: `Select row ${line}`,
  });
  box.onchange = () => {
    if (box.checked) selected.add(key);
    else selected.delete(key);
    showSelection();
  };
  const opener = make(
    "button",
    { type: "button", id: `open-${key}`, ariaLabel: `Show row ${line}` },
    line,
  );
  opener.onclick = () => showDetails(key);
  return make(
    "tr",
    {},
    make("td", {}, box),
    make("th", { scope: "row" }, opener),
    make("td", {}, isolated(text)),
    make("td", { className: "class" }, isolated(label)),
    make(
      "td",
      { className: "figure" },
      confidence === null ? source : `${percent(Math.min(confidence, 0.99))} sure`,
    ),
    make(
      "td",
      {},
      make("span", { className: "figure" }, marks.join(", ")),
      suggestion && ": perhaps ",
      isolated(suggestion),
    ),
  );
}

function showSelection() {
  for (const box of byId("rows").querySelectorAll("input")) box.checked = selected.has(box.value);
  setText("select-all", selected.size ? "Select none" : "Select all that match");
  setText("n-selected", `${counted(selected.size, "row")} selected`);
}

async function showDetails(key) {
  const row = await request("row", { key });
  setText("error", row.error ?? "");
  if (row.error) return;
  setText("details-title", `Row ${row.line}${row.label && `: ${row.label}`}`);
  showCells(byId("details-cells"), row.cells);
  const entry = ({ line, label, text }) =>
    make("li", {}, make("strong", {}, isolated(label)), ` (row ${line}): `, isolated(text));
  const none = row.isAudit ? "They are not shown for an audit row." : "No other row has a label.";
  byId("alike").replaceChildren(
    ...(row.alike.length ? row.alike.map(entry) : [make("li", {}, none)]),
  );
  byId("details").showModal();
}

async function label(name) {
  if (!selected.size) {
    setText("error", "Select some rows first.");
  } else if (await act("label", { keys: [...selected], name })) {
    selected.clear();
    byId("bulk").reset();
    showSelection();
  }
}

function turnTo(number) {
  page = Math.max(number, 0);
  loadRows();
}

// A row that the filters hide must not be labelled unseen.
form.addEventListener("input", () => {
  selected.clear();
  turnTo(0);
});
form.addEventListener("submit", (event) => event.preventDefault());
byId("previous").addEventListener("click", () => turnTo(page - 1));
byId("next").addEventListener("click", () => turnTo(page + 1));
byId("unlabel").addEventListener("click", () => label(null));
byId("bulk").addEventListener("submit", (event) => {
  event.preventDefault();
  label(new FormData(event.target).get("name"));
});
byId("select-all").addEventListener("click", async () => {
  const keys = selected.size ? [] : await request("keys", filters());
  selected.clear();
  for (const key of keys.error ? [] : keys) selected.add(key);
  showSelection();
});

onNews(({ state }) => {
  setOptions(
    form.elements.label,
    state.classes.map(({ name }) => name),
    "any",
  );
  const now = `${state.nActions} ${state.nFits}`;
  if (now !== loadedAt && !byId("review").hidden) loadRows();
  loadedAt = now;
});
