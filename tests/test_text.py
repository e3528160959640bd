"""Learning from text, offline and with a real sentence model."""

import shutil

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import hf_hub_download
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from ssl_mcs import AutoEnsembleClassifier, TableEncoder
from ssl_mcs.errors import InputError
from ssl_mcs.tables.sentences import SentenceModel, load_model
from tests.helpers import ROOT

MODEL, ONNX_COPY = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"
QUERIES = pd.read_csv(ROOT / "data" / "examples" / "queries-answers.csv")


def error(n_rows, n_labelled, **options):
    texts, truth = QUERIES[["text"]][:n_rows], QUERIES["category"][:n_rows]
    model = make_pipeline(TableEncoder(**options), AutoEnsembleClassifier(random_state=0))
    model.fit(texts, truth.where(truth.index < n_labelled))
    return np.mean((model.predict(texts) != truth)[n_labelled:])


def test_unlabelled_texts_help_and_nothing_is_downloaded(monkeypatch):
    monkeypatch.setattr("ssl_mcs.tables.text_vectors.load_model", None)
    terms = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5)).fit_transform(QUERIES["text"])
    script = LogisticRegression(C=100).fit(terms[:100], QUERIES["category"][:100])
    script_error = 1 - script.score(terms[100:], QUERIES["category"][100:])
    assert error(len(QUERIES), 100) < 0.9 * script_error


def test_a_sentence_model_helps_more():
    assert error(200, 50, text_model=MODEL) < 0.6 * error(200, 50)


def test_a_model_gives_the_same_from_the_hub_from_a_folder_and_through_onnx(tmp_path):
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
            TableEncoder(text_model=str(name)).fit(QUERIES[:30])
    for file in "tokenizer.json", "model.onnx":
        (tmp_path / file).write_text("{")
    with pytest.raises(InputError, match="cannot load the text model"):
        SentenceModel(str(tmp_path))
    monkeypatch.setattr("ssl_mcs.tables.sentences.find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"pip install 'ssl-mcs\[text\]'"):
        SentenceModel(MODEL)
