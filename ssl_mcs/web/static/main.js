// What all screens share: the way between them, undo, and whether all is saved.

import { shownKey } from "./answer.js";
import "./classes.js";
import { byId, setText } from "./dom.js";
import "./progress.js";
import { loadRows } from "./review.js";
import { act, look, onNews } from "./server.js";

const SCREENS = ["answer", "review", "classes"];
const MILLISECONDS_BETWEEN_LOOKS = 400;

function showScreen() {
  const wanted = SCREENS.find((name) => location.hash === `#${name}`) ?? "answer";
  for (const name of SCREENS) {
    byId(name).hidden = name !== wanted;
    byId(`to-${name}`).ariaCurrent = name === wanted ? "page" : null;
  }
  if (wanted === "review") loadRows();
  byId(wanted).querySelector("input, select").focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function undo() {
  await act("undo");
  if (!byId("answer").hidden) byId("name").focus();
}

async function keepLooking() {
  await look(shownKey());
  setTimeout(keepLooking, MILLISECONDS_BETWEEN_LOOKS);
}

onNews(({ state }) => {
  document.title = `${state.table} · ssl-mcs`;
  setText("table", state.table);
  setText(
    "saved",
    state.isSaved ? `Saved in ${state.output}` : state.problem ? "Not saved" : "Saving…",
  );
  setText("problem", state.problem);
  setText("notices", state.notices.join(" "));
  byId("undo").ariaDisabled = !state.canUndo;
});

addEventListener("hashchange", showScreen);
document.querySelector("nav").addEventListener("click", () => setTimeout(showScreen));
addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox])") && event.target.value !== "";
  const isUndo =
    (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";
  if (isUndo && !isTyping && !document.querySelector("dialog[open]")) {
    event.preventDefault();
    if (!event.repeat) undo();
  }
});
byId("undo").addEventListener("click", undo);
showScreen();
keepLooking();
