"""Sentence models: what their files declare, and how the files come from the Hub."""

import errno
import hashlib
import json
import math
import os
import socket
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import HfApi, constants, hf_hub_download
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from ssl_mcs.encoding.bert import Bert
from ssl_mcs.encoding.sentences import SentenceModel
from ssl_mcs.errors import InputError

WORDS = ["?", "a", "b", "c", "d", "A", "query"]
TEXTS = ["a b c d", "d", "c A b a", "b b a"]
WIDTH = 8
CONFIG = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "layer_norm_eps": 1e-12,
    "max_position_embeddings": 12,
}
MEAN = ("Pooling", {"pooling_mode": "mean"})
NORMALIZE = ("Normalize", None)
POOLED = {
    "cls": lambda states: states[0],
    "max": lambda states: states.max(0),
    "mean": lambda states: states.mean(0),
    "mean_sqrt_len_tokens": lambda states: states.sum(0) / math.sqrt(len(states)),
    "weightedmean": lambda states: (
        sum(n * state for n, state in enumerate(states, 1)) / sum(range(len(states) + 1))
    ),
    "lasttoken": lambda states: states[-1],
}


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def random_tensors(shapes, seed=0):
    rng = np.random.default_rng(seed)
    return {name: rng.normal(0, 0.5, shape).astype("f4") for name, shape in shapes.items()}


def save_bert(folder):
    """Save a tiny random BERT, whose tokenizer tells the cases apart and adds no tokens."""
    write(folder / "config.json", CONFIG)
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(folder / "tokenizer.json")
    rows = {"word": len(WORDS), "position": CONFIG["max_position_embeddings"], "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (n, WIDTH) for name, n in rows.items()}
    layer = "encoder.layer.0"
    for name in "embeddings", f"{layer}.attention.output", f"{layer}.output":
        shapes |= {f"{name}.LayerNorm.weight": WIDTH, f"{name}.LayerNorm.bias": WIDTH}
    linear = [f"attention.self.{name}" for name in ("query", "key", "value")]
    for name in *linear, "attention.output.dense", "intermediate.dense", "output.dense":
        shapes |= {f"{layer}.{name}.weight": (WIDTH, WIDTH), f"{layer}.{name}.bias": WIDTH}
    save_file(random_tensors(shapes), folder / "model.safetensors")


def dense_tensors(n_inputs=WIDTH, seed=1):
    return random_tensors({"linear.weight": (5, n_inputs), "linear.bias": 5}, seed)


def dense(activation="Tanh", tensors=None, **settings):
    settings = {"activation_function": f"torch.nn.modules.activation.{activation}", **settings}
    return "Dense", settings, tensors or dense_tensors()


def save_model(folder, *modules, package="sentence_transformers.models", inside=""):
    """Save a BERT and the modules that follow it, each as a type, settings and any tensors."""
    save_bert(folder / inside)
    index = [{"path": inside, "type": f"{package}.Transformer"}]
    for number, (kind, settings, *tensors) in enumerate(modules):
        path = f"part{number}"
        index.append({"path": path, "type": kind if "." in kind else f"{package}.{kind}"})
        if settings is not None:
            write(folder / path / "config.json", settings)
        if tensors:
            save_file(tensors[0], folder / path / "model.safetensors")
    write(folder / "modules.json", index)
    return folder


def unit(vector):
    return vector / np.linalg.norm(vector)


def expect(folder, embed=POOLED["mean"], read=str.split, inside=""):
    """Compare a model with `embed` of the states of the words that `read` takes from each text."""
    bert = Bert(folder / inside / "model.safetensors", CONFIG)
    states = [bert(np.array([[WORDS.index(word) for word in read(text)]]))[0] for text in TEXTS]
    assert_allclose(SentenceModel(str(folder))(TEXTS), [unit(embed(s)) for s in states], atol=1e-5)


@pytest.mark.parametrize(
    ("mode", "switch"),
    [
        ("cls", "cls_token"),
        ("max", "max_tokens"),
        ("mean", "mean_tokens"),
        ("mean_sqrt_len_tokens", "mean_sqrt_len_tokens"),
        ("weightedmean", "weightedmean_tokens"),
        ("lasttoken", "lasttoken"),
    ],
)
def test_each_pooling_is_read_in_both_forms(tmp_path, mode, switch):
    switches = {"pooling_mode_mean_tokens": False, f"pooling_mode_{switch}": True}
    expect(save_model(tmp_path / "old", ("Pooling", switches)), POOLED[mode])
    package = "sentence_transformers.sentence_transformer.modules.pooling"
    new = save_model(tmp_path / "new", ("Pooling", {"pooling_mode": mode}), package=package)
    expect(new, POOLED[mode])


@pytest.mark.parametrize(
    ("settings", "modes"),
    [
        ({"pooling_mode": list(POOLED)[::-1]}, list(POOLED)[::-1]),
        ({"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True}, ["max", "mean"]),
        ({"pooling_mode": "max", "pooling_mode_cls_token": True}, ["max"]),
    ],
)
def test_pooling_modes_are_joined_in_their_order(tmp_path, settings, modes):
    save_model(tmp_path, ("Pooling", settings))
    expect(tmp_path, lambda states: np.concatenate([POOLED[mode](states) for mode in modes]))


@pytest.mark.parametrize(
    ("name", "activation"),
    [
        ("Identity", lambda x: x),
        ("Tanh", math.tanh),
        ("ReLU", lambda x: max(x, 0.0)),
        ("GELU", lambda x: x * (1 + math.erf(x / math.sqrt(2))) / 2),
        ("Sigmoid", lambda x: 1 / (1 + math.exp(-x))),
        ("SiLU", lambda x: x / (1 + math.exp(-x))),
    ],
)
def test_a_dense_layer_has_its_activation(tmp_path, name, activation):
    weight, bias = dense_tensors().values()
    save_model(tmp_path, MEAN, dense(name), NORMALIZE)
    expect(tmp_path, lambda states: [activation(x) for x in weight @ states.mean(0) + bias])


def test_modules_run_in_their_order(tmp_path):
    weight, bias = dense_tensors().values()
    second = dense_tensors(5, seed=2)["linear.weight"]
    unbiased = dense("Identity", {"linear.weight": second}, bias=False)
    save_model(tmp_path, MEAN, NORMALIZE, dense(), ("Dropout", {"dropout": 0.5}), unbiased)
    expect(tmp_path, lambda states: second @ np.tanh(weight @ unit(states.mean(0)) + bias))


@pytest.mark.parametrize("inside", ["", "0_Transformer"])
@pytest.mark.parametrize(
    ("file", "settings", "read"),
    [
        ("sentence_bert_config.json", {"do_lower_case": True}, lambda t: t.lower().split()),
        ("sentence_bert_config.json", {"max_seq_length": 2}, lambda t: t.split()[:2]),
        ("sentence_roberta_config.json", {"max_seq_length": 2}, lambda t: t.split()[:2]),
        ("tokenizer_config.json", {"model_max_length": 3}, lambda t: t.split()[:3]),
        ("tokenizer_config.json", {"model_max_length": 10**30}, str.split),
        (
            "tokenizer_config.json",
            {"model_max_length": 2, "truncation_side": "left"},
            lambda t: t.split()[-2:],
        ),
        (
            "sentence_bert_config.json",
            {
                "transformer_task": "feature-extraction",
                "modality_config": {
                    "text": {"method": "forward", "method_output_name": "last_hidden_state"}
                },
                "module_output_name": "token_embeddings",
            },
            str.split,
        ),
    ],
)
def test_texts_are_read_as_the_transformer_declares(tmp_path, inside, file, settings, read):
    save_model(tmp_path, MEAN, inside=inside)
    write(tmp_path / inside / file, settings)
    expect(tmp_path, read=read, inside=inside)


def test_only_a_default_prompt_comes_first_and_an_embedding_may_be_cut(tmp_path):
    overall = save_model(tmp_path, MEAN, NORMALIZE) / "config_sentence_transformers.json"
    prompts = {"prompts": {"q": "query "}}
    write(overall, prompts | {"default_prompt_name": None})
    expect(tmp_path)
    write(overall, prompts | {"default_prompt_name": "q", "truncate_dim": 3})
    expect(tmp_path, lambda states: states.mean(0)[:3], lambda text: ["query", *text.split()])
    write(tmp_path / "part0" / "config.json", {"include_prompt": False})
    with pytest.raises(InputError, match="include_prompt"):
        SentenceModel(str(tmp_path))


def test_a_text_may_have_no_tokens_or_more_than_the_network_has_positions(tmp_path):
    model = SentenceModel(str(save_model(tmp_path, MEAN)))
    empty, long, cut = model(["", "a " * 99, "a " * 12])
    assert not empty.any()
    assert_allclose(long, cut, atol=1e-6)
    assert_array_equal(model([""]), [empty])


def test_a_model_without_modules_has_its_pooling_folder_or_the_mean(tmp_path):
    save_bert(tmp_path)
    expect(tmp_path)
    write(tmp_path / "1_Pooling" / "config.json", {"pooling_mode_cls_token": True})
    expect(tmp_path, POOLED["cls"])


@pytest.mark.parametrize(
    ("modules", "named"),
    [
        ([MEAN, ("LayerNorm", {})], "not supported: the module .*LayerNorm"),
        ([("their_code.Pooling", {})], "their_code.Pooling"),
        ([], "order Transformer$"),
        ([dense(), MEAN], "order Transformer, Dense, Pooling"),
        ([MEAN, MEAN], "order Transformer, Pooling, Pooling"),
        ([("Pooling", None)], "no part0/config.json"),
        ([("Pooling", [])], "config.json holds no dict"),
        ([("Pooling", {"pooling_mode": ["cls", "median"]})], "median"),
        ([("Pooling", {"pooling_mode_median_tokens": True})], "pooling_mode_median_tokens"),
        ([MEAN, dense("Softmax")], "Softmax"),
        ([MEAN, dense(use_residual=True)], "use_residual"),
        ([MEAN, dense(module_input_name="token_embeddings")], "module_input_name"),
        ([MEAN, ("Normalize", {"module_output_name": "other"}), dense()], "module_output_name"),
        ([MEAN, ("Dense", {})], "without part1/model.safetensors"),
        ([MEAN, dense(tensors=dense_tensors(3))], "takes 3 values and gets 8"),
    ],
)
def test_modules_that_cannot_run_are_named(tmp_path, modules, named):
    with pytest.raises(InputError, match=named):
        SentenceModel(str(save_model(tmp_path, *modules)))


@pytest.mark.parametrize(
    ("file", "settings", "named"),
    [
        ("sentence_bert_config.json", {"transformer_task": "fill-mask"}, "fill-mask"),
        ("sentence_bert_config.json", {"processing_kwargs": {"text": {}}}, "processing_kwargs"),
        ("config_sentence_transformers.json", {"model_type": "SparseEncoder"}, "SparseEncoder"),
        ("config_sentence_transformers.json", {"default_prompt_name": "q"}, "prompt 'q'"),
        ("config.json", CONFIG | {"is_decoder": True}, "not a plain BERT"),
        ("modules.json", [{"path": ""}], "no type and path"),
        ("modules.json", [{"path": "../x", "type": "sentence_transformers.Dense"}], "outside"),
    ],
)
def test_settings_that_cannot_be_followed_are_named(tmp_path, file, settings, named):
    write(save_model(tmp_path, MEAN) / file, settings)
    with pytest.raises(InputError, match=named):
        SentenceModel(str(tmp_path))


def test_the_digest_is_that_of_the_weights_for_a_plain_model_alone(tmp_path):
    variants = [
        [MEAN, NORMALIZE],
        [("Pooling", {"pooling_mode": "max"})],
        [("Pooling", {"pooling_mode": "cls"})],
        [MEAN, dense()],
        [MEAN, dense("Identity")],
        [MEAN, dense(tensors=dense_tensors(seed=2))],
        [MEAN, NORMALIZE, dense()],
    ]
    folders = [save_model(tmp_path / str(n), *modules) for n, modules in enumerate(variants)]
    for name, file, settings in [
        ("lower", "sentence_bert_config.json", {"do_lower_case": True}),
        ("cut", "config_sentence_transformers.json", {"truncate_dim": 3}),
        (
            "prompt",
            "config_sentence_transformers.json",
            {"prompts": {"q": "a "}, "default_prompt_name": "q"},
        ),
    ]:
        folders.append(save_model(tmp_path / name, MEAN))
        write(folders[-1] / file, settings)
    digests = [SentenceModel(str(folder)).digest for folder in folders]
    assert digests[0] == hashlib.sha256((folders[0] / "model.safetensors").read_bytes()).hexdigest()
    assert len(set(digests)) == len(digests)


NAME = "someone/tiny"


class Handler(BaseHTTPRequestHandler):
    """Answers as the Hub does for the model in the server's folder."""

    def do_GET(self):
        hub = self.server
        hub.requests.append(self.path)
        for part, (status, code) in hub.failures.items():
            if part in self.path:
                return self.answer(status, b"", {"X-Error-Code": code})
        if self.path.startswith("/api/"):
            paths = [path for path in hub.folder.rglob("*") if path.is_file()]
            files = [{"rfilename": path.relative_to(hub.folder).as_posix()} for path in paths]
            info = {"id": NAME, "sha": hub.commit, "siblings": files}
            return self.answer(200, json.dumps(info).encode(), {})
        commit, _, file = self.path.partition("/resolve/")[2].partition("/")
        body = (hub.folder / file).read_bytes()
        headers = {"X-Repo-Commit": commit, "ETag": hashlib.sha256(body).hexdigest()}
        if file == hub.cut_short and self.command == "GET":
            body = body[:-1]
        if resumed := self.headers["Range"]:
            start = int(resumed.removeprefix("bytes=").removesuffix("-"))
            return self.answer(206, body[start:], headers)
        return self.answer(200, body, headers)

    do_HEAD = do_GET

    def answer(self, status, body, headers):
        self.send_response(status)
        for key, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(key, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def use_hub_at(port, monkeypatch):
    endpoint = f"http://127.0.0.1:{port}"
    download = partial(hf_hub_download, endpoint=endpoint)
    monkeypatch.setattr("ssl_mcs.encoding.hub.hf_hub_download", download)
    monkeypatch.setattr("ssl_mcs.encoding.hub.model_info", HfApi(endpoint).model_info)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A Hub on this machine with one max-pooled model, and an empty cache."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder = save_model(tmp_path / "model", ("Pooling", {"pooling_mode": "max"}))
        server.commit = "a" * 40
        server.requests = []
        server.failures = {}
        server.cut_short = None
        use_hub_at(server.server_port, monkeypatch)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def expect_the_whole_model(hub):
    assert_array_equal(SentenceModel(NAME)(TEXTS), SentenceModel(str(hub.folder))(TEXTS))


@pytest.mark.parametrize("has_modules", [True, False])
def test_a_cached_model_needs_no_request_even_for_files_that_it_lacks(hub, has_modules):
    if not has_modules:
        (hub.folder / "modules.json").unlink()
    expect_the_whole_model(hub)
    hub.requests.clear()
    expect_the_whole_model(hub)
    assert hub.requests == []


@pytest.mark.parametrize(
    ("part", "status", "code", "cause"),
    [
        ("/", 401, "RepoNotFound", "no such model"),
        ("/", 404, "", "no such model"),
        ("/", 403, "", "no access"),
        ("/", 401, "GatedRepo", "no access"),
        ("/resolve/", 401, "GatedRepo", "no access"),
        ("/resolve/", 403, "", "no access"),
        ("/", 503, "", "cannot reach the Hugging Face Hub.*503"),
        ("/", 429, "", "cannot reach the Hugging Face Hub.*429"),
        ("modules.json", 404, "", "modules.json.*the download broke off"),
    ],
)
def test_the_hubs_refusal_is_named_soon_and_not_remembered(hub, part, status, code, cause):
    hub.failures = {part: (status, code)}
    with pytest.raises(InputError, match=cause):
        SentenceModel(NAME)
    assert len(hub.requests) <= 2
    hub.failures = {}
    expect_the_whole_model(hub)


@pytest.mark.parametrize("listens", [False, True])
def test_a_hub_that_is_down_or_silent_is_given_up_soon(hub, monkeypatch, listens):
    monkeypatch.delenv("HF_HUB_ETAG_TIMEOUT", raising=False)
    monkeypatch.setattr("ssl_mcs.encoding.hub._PATIENCE", 0.2)
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if listens:
            dead.listen()
        use_hub_at(dead.getsockname()[1], monkeypatch)
        with pytest.raises(InputError, match="cannot reach the Hugging Face Hub"):
            SentenceModel(NAME)


@pytest.mark.parametrize("file", ["modules.json", "part0/config.json", "model.safetensors"])
def test_a_file_that_broke_off_does_not_pass_for_one_that_the_model_lacks(hub, file):
    hub.cut_short = file
    with pytest.raises(InputError, match=f"{file}.*the download broke off"):
        SentenceModel(NAME)
    hub.failures = {"/": (503, "")}
    with pytest.raises(InputError, match="cannot reach the Hugging Face Hub"):
        SentenceModel(NAME)
    hub.cut_short = None
    hub.failures = {}
    expect_the_whole_model(hub)


def test_a_model_that_another_program_cached_works_with_the_hub_down(hub):
    endpoint = f"http://127.0.0.1:{hub.server_port}"
    for path in filter(Path.is_file, hub.folder.rglob("*")):
        file = path.relative_to(hub.folder).as_posix()
        hf_hub_download(NAME, file, revision=hub.commit, endpoint=endpoint)
    references = Path(constants.HF_HUB_CACHE, "models--someone--tiny", "refs")
    references.mkdir(exist_ok=True)
    (references / "main").write_text(hub.commit)
    hub.failures = {"/": (503, "")}
    with pytest.warns(UserWarning, match="taken to be whole"):
        expect_the_whole_model(hub)


def test_a_partly_cached_model_is_completed_from_the_same_commit(hub):
    hub.cut_short = "model.safetensors"
    with pytest.raises(InputError):
        SentenceModel(NAME)
    first = hub.commit
    hub.commit = "b" * 40
    hub.cut_short = None
    hub.failures = {first: (404, "RevisionNotFound")}
    with pytest.raises(InputError, match="no longer has the version"):
        SentenceModel(NAME)
    hub.failures = {}
    hub.requests.clear()
    expect_the_whole_model(hub)
    assert all(first in path for path in hub.requests)


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), "the disk is full"),
        (OSError(errno.EDQUOT, "Disk quota exceeded"), "the disk is full"),
        (RuntimeError("I/O error: No space left on device (os error 28)"), "the disk is full"),
        (PermissionError(errno.EACCES, "Permission denied", "blob"), "cannot write.*denied"),
    ],
)
def test_a_disk_that_takes_no_file_is_named(hub, monkeypatch, error, cause):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("huggingface_hub.file_download.http_get", fail)
    with pytest.raises(InputError, match=cause):
        SentenceModel(NAME)


def test_a_link_that_leads_nowhere_does_not_pass_for_a_file_that_a_folder_lacks(tmp_path):
    folder = save_model(tmp_path / "model", MEAN)
    (folder / "modules.json").unlink()
    (folder / "modules.json").symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match=r"cannot load.*modules\.json"):
        SentenceModel(str(folder))
