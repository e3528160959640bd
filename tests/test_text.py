"""Learning from text, offline and with a real sentence model."""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import hf_hub_download
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import ssl_mcs
from ssl_mcs import AutoEnsembleClassifier, TableEncoder
from ssl_mcs.encoding.sentences import SentenceModel, load_model
from ssl_mcs.errors import InputError
from tests.helpers import ROOT

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ONNX_COPY = "Xenova/all-MiniLM-L6-v2"
TOPICS = {
    "food": "bread cheese soup apple rice butter salad pasta onion cake lemon sausage honey pie",
    "animals": "horse tiger rabbit wolf sheep monkey eagle mouse zebra camel otter deer fox goat",
    "music": "violin piano drum opera guitar melody flute choir trumpet song cello jazz harp tune",
}


def notes(n_rows, n_words):
    """Return texts of a few words on a topic, and the topics."""
    rng, topics = np.random.default_rng(0), pd.Series(list(TOPICS) * (n_rows // 3))
    texts = [" and ".join(rng.choice(TOPICS[topic].split(), n_words)) for topic in topics]
    return pd.DataFrame({"note": texts}), topics


def error(texts, topics, n_labelled, **options):
    model = make_pipeline(TableEncoder(**options), AutoEnsembleClassifier(random_state=0))
    model.fit(texts, topics.where(topics.index < n_labelled))
    return np.mean((model.predict(texts) != topics)[n_labelled:])


def test_unlabelled_texts_teach_words_that_no_labelled_one_has(monkeypatch):
    monkeypatch.setattr("ssl_mcs.encoding.text_vectors.load_model", None)  # nothing is downloaded
    texts, topics = notes(600, 3)
    terms = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5)).fit_transform(texts["note"])
    script = LogisticRegression(alpha=0.01).fit(terms[:12], topics[:12])
    assert error(texts, topics, 12) < 0.5 * (1 - script.score(terms[12:], topics[12:]))


@pytest.fixture(scope="module")
def models():
    """Fetch the models. Only in CI is it a failure if the Hub cannot be reached."""
    for name in MODEL, ONNX_COPY:
        try:
            load_model(name)
        except InputError as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(str(error))


def test_a_sentence_model_knows_what_words_mean(models):
    texts, topics = notes(90, 1)
    options = {"columns": {"note": "text"}}
    assert error(texts, topics, 18, text_model=MODEL, **options) < 0.1
    assert error(texts, topics, 18, **options) > 0.25


def test_a_model_gives_the_same_from_the_hub_from_a_folder_and_through_onnx(models, tmp_path):
    for file in "tokenizer.json", "config.json", "model.safetensors":
        shutil.copy(hf_hub_download(MODEL, file), tmp_path)
    texts = ["My card was stolen.", "A thief took my Visa", "Où est la gare ?", "", "word " * 999]
    vectors = load_model(MODEL)(texts)
    assert vectors[0] @ vectors[1] > 0.3 + vectors[0] @ vectors[2]
    for other in str(tmp_path), ONNX_COPY:
        assert_allclose(SentenceModel(other)(texts), vectors, atol=1e-5)


def test_a_missing_or_broken_model_or_extra_is_named(tmp_path, monkeypatch):
    for name in tmp_path, tmp_path / "absent":
        with pytest.raises(InputError, match="cannot find the text model"):
            TableEncoder(text_model=str(name)).fit(notes(30, 3)[0])
    for file in "tokenizer.json", "model.onnx":
        (tmp_path / file).write_text("{")
    with pytest.raises(InputError, match="cannot load the text model"):
        SentenceModel(str(tmp_path))
    monkeypatch.setattr("ssl_mcs.encoding.sentences.find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"pip install '\.\[text\]'"):
        SentenceModel(MODEL)


def test_the_manuals_config_gives_each_text_view_its_own_learner(executor):
    (texts, topics), manual = notes(120, 4), (ROOT / "docs" / "text.md").read_text("utf-8")
    pages = {"page": texts["note"], "links": np.roll(texts["note"], 3), "kind": topics}
    pd.DataFrame(pages).to_csv("pages.csv", index=False)
    Path("pages.yaml").write_text(manual.split("```yml")[1].split("```")[0] + "repeats: 1")
    assert ssl_mcs.run("pages.yaml", out="results").summary["end"].item() < 20
