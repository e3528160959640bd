// The screen that lists the classes, to rename and to merge them.

import { byId, isolated, make, percent, query, setOptions } from "./dom.js";
import { act, onNews } from "./server.js";

const form = byId("rename");
let names = [];
let shown = "";

const folded = (name) => name.toLowerCase().replaceAll(" ", "");

function listed({ name, size }, shares) {
  const { share, low, high } = shares.find((other) => other.name === name) ?? {};
  const isKnown = typeof share === "number";
  return make(
    "tr",
    {},
    make("th", { scope: "row" }, isolated(name)),
    make("td", {}, size.toLocaleString("en")),
    make("td", {}, isKnown ? percent(share, 1) : ""),
    make("td", { className: "figure" }, isKnown ? `${percent(low, 1)} to ${percent(high, 1)}` : ""),
  );
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { old, name } = Object.fromEntries(new FormData(form));
  const isMerging = names.some((other) => other !== old && folded(other) === folded(name));
  if (
    isMerging &&
    (await query(`${name} is a class already. Merge ${old} into it?`, "Merge")) === null
  )
    return;
  if (await act("rename", { old, name })) form.reset();
});

onNews(({ state: { classes, progress } }) => {
  const now = JSON.stringify([classes, progress.shares]);
  if (now === shown) return;
  shown = now;
  names = classes.map(({ name }) => name);
  setOptions(form.elements.old, names);
  setOptions(byId("class-names"), names);
  byId("class-rows").replaceChildren(...classes.map((entry) => listed(entry, progress.shares)));
});
