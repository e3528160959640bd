"""A running `annotate`, and tables for it."""

import json
import signal
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pandas as pd
import psutil

from tests.helpers import IS_WINDOWS, finish, start, wait_until

TOPICS = {"billing": "invoice", "delivery": "parcel", "returns": "refund"}


def tickets(n_rows=120):
    """Return a table without labels, and its topics. One word of each text tells its topic."""
    rng = np.random.default_rng(0)
    words = ["my", "the", "please", "help", "today", "again", "about", "order", "this", "is"]
    truth = pd.Series(rng.choice(list(TOPICS), n_rows))
    texts = [" ".join([*rng.choice(words, 3), TOPICS[t], *rng.choice(words, 2)]) for t in truth]
    return pd.DataFrame({"message": texts, "amount": rng.random(n_rows).round(3)}), truth


def given_labels(path):
    """Return the labels that an output says are a person's, by row."""
    frame = pd.read_csv(path, keep_default_na=False)
    return frame["topic"][frame["label_source"] == "given"].to_dict()


class Server:
    def __init__(self, *arguments):
        self.process = start("annotate", *arguments, "--no-browser")
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.stderr.read()

    def send(self, path, body=None, **headers):
        """Return a request's status and text. A path may be a whole address of this server."""
        data = None if body is None else json.dumps(body).encode()
        address = path if path.startswith("http") else self.address + path
        request = Request(address, data, {"Content-Type": "application/json", **headers})
        try:
            with build_opener(ProxyHandler({})).open(request) as reply:
                return reply.status, reply.read().decode()
        except HTTPError as error:
            with error:
                return error.code, error.read().decode()

    def post(self, path, status=200, **body):
        code, text = self.send(path, body)
        assert code == status, text
        return json.loads(text)

    def state(self):
        return self.post("state")["state"]

    def answer(self, truth):
        """Answer the row that is asked about, and return its position."""
        question = wait_until(lambda: self.post("state")["question"])
        self.post("answer", key=question["key"], name=truth[question["line"] - 2])
        return question["line"] - 2

    def settle(self):
        wait_until(lambda: self.state()["isSaved"])

    def processes(self):
        own = psutil.Process(self.process.pid)
        return [own, *own.children()]

    def stop(self, status=0):
        self.process.send_signal(signal.CTRL_BREAK_EVENT if IS_WINDOWS else signal.SIGINT)
        return finish(self.process, status)

    def kill(self):
        self.process.kill()
        self.process.communicate()  # which waits for the learning process to end too


@contextmanager
def annotating(folder, *options, table="table.csv", output="out.csv"):
    server = Server(folder / table, "--target", "topic", "-o", folder / output, *options)
    try:
        yield server
    finally:
        if server.process.poll() is None:
            server.kill()
