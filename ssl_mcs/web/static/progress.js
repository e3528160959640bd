// The accuracy or the recall, its course so far, and the classes' shares.

import { byId, counted, isolated, make, percent, setText } from "./dom.js";
import { act, onNews } from "./server.js";

const MOST_SHARES = 10;
const [LEFT, RIGHT, TOP, BOTTOM] = [34, 292, 8, 140];
let shown = "";

function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function drawCurve(curve, isSearch) {
  const plot = byId("curve");
  plot.style.display = curve.length ? "" : "none";
  if (!curve.length) return;
  const points = curve.map(({ nLabels, accuracy, interval, recall }) => {
    const [low, high] = isSearch ? [recall, 1] : interval;
    return { n: nLabels, value: isSearch ? recall : accuracy, low, high };
  });
  const last = points.at(-1);
  const floor = Math.min(0.8, Math.floor(5 * Math.min(...points.map(({ low }) => low))) / 5);
  const most = 10 * Math.ceil((last.n + 1) / 10);
  const x = (n) => LEFT + ((RIGHT - LEFT) * n) / most;
  const y = (share) => BOTTOM - ((BOTTOM - TOP) * (share - floor)) / (1 - floor);
  const along = (name) => points.map((point) => `${x(point.n)},${y(point[name])}`);
  const grid = [floor, (floor + 1) / 2, 1].flatMap((share) => [
    shape("line", { x1: LEFT, x2: RIGHT, y1: y(share), y2: y(share) }),
    shape("text", { x: LEFT - 4, y: y(share) + 3, "text-anchor": "end" }, percent(share)),
  ]);
  plot.replaceChildren(
    ...grid,
    ...[0, most / 2, most].map((n) =>
      shape("text", { x: x(n), y: BOTTOM + 13, "text-anchor": n === most ? "end" : "middle" }, n),
    ),
    shape("text", { x: (LEFT + RIGHT) / 2, y: BOTTOM + 26, "text-anchor": "middle" }, "labels"),
    shape("polygon", { points: [...along("low"), ...along("high").reverse()].join(" ") }),
    shape("polyline", { points: along("value").join(" ") }),
    shape("line", {
      class: "range",
      x1: x(last.n),
      x2: x(last.n),
      y1: y(last.low),
      y2: y(last.high),
    }),
    shape("circle", { cx: x(last.n), cy: y(last.value), r: 3 }),
  );
  const ends = [points[0], last].map(
    ({ n, value }) => `${percent(value)} at ${counted(n, "label")}`,
  );
  plot.ariaLabel = `${isSearch ? "The bound on recall" : "The accuracy"}, from ${ends.join(" to ")}`;
}

function showShares(shares) {
  const known = shares.filter(({ share }) => share !== null).toSorted((a, b) => b.share - a.share);
  const entry = ({ name, share }) => {
    const bar = make("span", { className: "bar" });
    bar.style.width = percent(share / known[0].share);
    return make(
      "li",
      {},
      isolated(name),
      bar,
      make("span", { className: "figure" }, percent(share, 1)),
    );
  };
  byId("shares-title").hidden = !known.length;
  byId("shares").replaceChildren(...known.slice(0, MOST_SHARES).map(entry));
  if (known.length > MOST_SHARES)
    byId("shares").append(
      make("li", {}, make("a", { href: "#classes" }, `All ${known.length} classes`)),
    );
}

function basisOf(progress) {
  if (progress.find === null) return progress.basis.join(" ");
  if (!progress.auditToFinish) return "";
  return `Once the rows that are asked about have no more, ${counted(progress.auditToFinish, "random row")} without a find would show 95%.`;
}

byId("audit").addEventListener("click", async () => {
  await act("audit");
  location.hash = "#answer";
  byId("name").focus();
});

onNews(({ state: { progress, curve, classes, nRows } }) => {
  const nLabels = classes.reduce((sum, { size }) => sum + size, 0);
  setText("n-labels", `${nLabels.toLocaleString("en")} of ${counted(nRows, "row")} labelled`);
  const now = JSON.stringify([progress, curve]);
  if (now === shown) return;
  shown = now;
  const isSearch = progress.find !== null;
  // After a few audit rows the estimate alone may be 100%, so the interval leads.
  let figure = progress.interval?.map((share) => percent(share)).join(" to ") ?? "";
  if (isSearch) figure = `Recall ≥ ${Math.floor(100 * progress.recall + 1e-7)}%`; // a bound is never rounded up
  setText("figure", figure);
  byId("verdict").replaceChildren(...progress.verdict.map((line) => make("p", {}, line)));
  setText("basis", basisOf(progress));
  drawCurve(curve, isSearch);
  showShares(progress.shares);
});
