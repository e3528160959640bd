"""`annotate` in Chromium: how soon the next row shows, and the keys that reach 90%.

    python -m benchmarks annotate[:numbers,BANKING77.csv,CLINC.csv]

The files are as for `intents` and `starting`. With no argument, the generated numbers are timed.
"""

import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import synthetic
from benchmarks.starting import JANUARY, MINILM

KEY = ["trial", "table", "seed"]
GOAL = 0.9
N_TIMED = 100
SECONDS_PER_ROW = 0.4  # quicker than anyone reads
# Each key's time, and that of the first frame after the row has changed.
_STOPWATCH = """() => {
  window.delays = [];
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  const stop = () => delays.push(performance.now() - pressed);
  new MutationObserver(() => requestAnimationFrame(stop))
    .observe(document.getElementById("question"), { childList: true });
}"""
_STATE = """async () => {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: "{}" };
  return (await (await fetch("state", options)).json()).state;
}"""


@contextmanager
def annotating(frame, *options):
    """Yield the page of a table's `annotate`, and the output's path."""
    from playwright.sync_api import sync_playwright

    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        table, output = Path(folder, "intents.csv"), Path(folder, "labelled.csv")
        frame.to_csv(table, index=False)
        command = [Path(sys.executable).with_name("ssl-mcs"), "annotate", table, "-o", output]
        command += ["--target", "intent", "--no-browser", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                address = process.stdout.readline()
                page = playwright.chromium.launch(
                    executable_path=shutil.which("chromium")
                ).new_page()
                page.goto(address)
                page.wait_for_selector("#cells dd")
                yield page, output
            finally:
                process.send_signal(signal.SIGTERM)


def answer(page, truth):
    """Answer the row with its number key, or else type until its class is first. Count the keys."""
    heading = page.inner_text("#question")
    name = truth[int(heading.split()[1].replace(",", "")) - 2]
    offered = page.locator("#choices bdi").all_inner_texts()
    keys = []

    def press(key):
        keys.append(key)
        page.keyboard.press(key)

    if name in offered:
        press(str(offered.index(name) + 1))
    else:
        for letter in name:
            press(letter)
            if page.locator("#choices bdi").first.inner_text() == name:
                break
        press("Enter" if page.locator("#choices bdi").first.inner_text() == name else "Shift+Enter")
    while page.inner_text("#question") == heading:
        if page.is_visible("#query"):  # the new name is near an old one
            press("Tab")
            press("Enter")
    page.wait_for_selector("#cells dd", timeout=120_000)
    return len(keys)


def latency(frame, truth, *options):
    with annotating(frame.assign(intent=truth[:100]), *options) as (page, _):
        page.evaluate(_STOPWATCH)
        answered, learnt, n_during_a_fit = [], [], 0
        while len(learnt) < N_TIMED:
            state = page.evaluate(_STATE)
            learnt += [time.monotonic()] * (state["nLearnt"] - len(learnt))
            is_due = not answered or time.monotonic() > answered[-1] + SECONDS_PER_ROW
            if is_due and len(answered) < N_TIMED:
                n_during_a_fit += state["nLearnt"] < state["nActions"]
                answer(page, truth)
                answered.append(time.monotonic())
            time.sleep(0.05)
        delays = page.evaluate("delays")
    lags = np.subtract(learnt, answered)
    return {
        "median_ms": np.median(delays),
        "longest_ms": max(delays),
        "during_a_fit": n_during_a_fit,
        "median_lag": np.median(lags),
        "longest_lag": lags.max(),
    }


def keys_to_goal(frame, truth, seed):
    """Label from nothing, until the output's predictions are right often enough."""
    with annotating(frame, "--text-model", MINILM, "--seed", str(seed)) as (page, output):
        n_keys = n_labels = accuracy = 0
        while accuracy < GOAL:
            n_keys += sum(answer(page, truth) for _ in range(5))
            n_labels += 5
            while not page.evaluate(_STATE)["isSaved"]:  # a person is slower than the fit
                time.sleep(0.1)
            saved = pd.read_csv(output)
            accuracy = (saved["intent"] == truth)[saved["label_source"] != "given"].mean()
    return {"labels": n_labels, "keys": n_keys}


def measure(*arguments):
    if "numbers" in arguments or not arguments:
        X, codes, _, _ = synthetic(100_000, 20, 10, 100_000)
        truth = pd.Series(codes).map("kind {}".format)
        figures = latency(pd.DataFrame(X.round(3)).add_prefix("x"), truth)
        yield {"trial": "latency", "table": "100,000 rows of 20 numbers", "seed": 0} | figures
    for frame in (pd.read_csv(path) for path in arguments if path.endswith(".csv")):
        if "month" not in frame:
            texts = frame.sample(3000, random_state=0, ignore_index=True)
            figures = latency(texts[["text"]], texts["intent"])
            yield {"trial": "latency", "table": "3,000 texts of 77 intents", "seed": 0} | figures
            continue
        january = frame[frame["month"] == JANUARY].reset_index(drop=True)
        for seed in range(3):
            figures = keys_to_goal(january[["text"]], january["intent"], seed)
            yield {"trial": "keys", "table": JANUARY, "seed": seed} | figures


def tables(figures):
    timed, typed = (figures[figures["trial"] == trial] for trial in ("latency", "keys"))
    speed = {
        "Table": timed["table"],
        "Next row, median ms": timed["median_ms"].map("{:.0f}".format),
        "Longest": timed["longest_ms"].map("{:.0f}".format),
        "Keys during a fit": timed["during_a_fit"].map(f"{{:.0f}} of {N_TIMED}".format),
        "Until a whole fit has the answer, median s": timed["median_lag"].map("{:.1f}".format),
    }
    keys = typed[["seed", "labels", "keys"]].map("{:.0f}".format)
    return {"annotate-speed": pd.DataFrame(speed), "annotate-keys": keys.rename(columns=str.title)}
