"""The language-model encoder: what it may fetch and read, and what its vectors are worth."""

import os
import socket
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import encoders
from benchmarks.meaning import countries
from encoders.cli.main import main
from encoders.experiment.settings import Settings, Split
from encoders.insight.neighbours import LevelMap, closest, nearest_levels, vector_of_name
from encoders.lab.questions import open_lab
from encoders.lab.recipe import Recipe
from encoders.messages import InputError
from encoders.methods import embedding
from encoders.methods.embedding import DEFAULT_MODEL, OFFERED, SentenceModel, load_model, obstacle
from encoders.methods.meaning import holds_words
from encoders.search import best_mix
from pages.parts.server.jobs import Jobs
from tests.helpers import ROOT, book_of, dataset_of, shop, training_of, wait_until

with_model = pytest.mark.language_model
AFRICA = "Kenya Ghana Nigeria Senegal Uganda Zambia Angola Mali Ethiopia Tanzania Cameroon Malawi".split()  # noqa: SIM905
EUROPE = "Norway France Poland Italy Spain Austria Finland Belgium Sweden Portugal Denmark Hungary".split()  # noqa: SIM905
COUNTRIES = pd.DataFrame({"country": AFRICA + EUROPE, "y": [1] * 12 + [0] * 12})
NOMINAL = {"nominal": ["country"]}


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def refuse(*arguments, **_):
        pytest.fail(f"The network was asked for {arguments[0]}.")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.delenv(OFFERED, raising=False)


@pytest.fixture
def folder(tmp_path):
    weights, tokenizer = embedding._files(DEFAULT_MODEL)
    (tmp_path / "model.onnx").symlink_to(weights)
    (tmp_path / "tokenizer.json").symlink_to(tokenizer)
    return tmp_path


@pytest.fixture
def requests(monkeypatch, tmp_path):
    """An empty cache, and a hub that only notes what it is asked for."""
    hub, asked = pytest.importorskip("huggingface_hub"), []
    pytest.importorskip("onnxruntime")
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(hub, "hf_hub_download", lambda *file: asked.append(file))
    return asked


@pytest.fixture
def preview(monkeypatch):
    from tests.test_pages import show, uploaded

    def shown(frame, **state):
        space = uploaded(frame.to_csv(index=False).encode())
        return show("preview", space, preview_encoders=["language_model"], **state)

    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)
    return shown


def compare(frame, **options):
    return encoders.compare(
        frame, "y", encoders=["one_hot", "language_model"], folds=3, repeats=1, **options
    ).comparison


@pytest.mark.parametrize("agreed", [False, True])
def test_without_the_extra_it_is_skipped_with_the_remedy(monkeypatch, agreed):
    monkeypatch.setattr(embedding, "find_spec", lambda name: None)
    comparison = compare(shop(90), allow_download=agreed)
    assert (comparison["one_hot"].status, comparison["language_model"].status) == ("ok", "skipped")
    assert 'pip install ".[language]"' in comparison["language_model"].reason


def test_nothing_is_downloaded_until_the_user_agrees(requests, tmp_path, capsys):
    assert "allow its download" in compare(shop(90))["language_model"].reason
    shop(90).to_csv(file := tmp_path / "shop.csv", index=False)
    assert main(["encode", str(file), "--encoder", "language_model"]) == 2
    assert "--allow-download" in capsys.readouterr().err
    encoders.encode(shop(90), "one_hot", allow_download=True)  # agreed, but not needed
    assert requests == []

    files = [(DEFAULT_MODEL, "tokenizer.json"), (DEFAULT_MODEL, "onnx/model_quantized.onnx")]
    compare(shop(90), allow_download=True)
    main(["encode", str(file), "--encoder", "language_model", "--allow-download"])
    assert requests == files * 2


def test_a_failed_download_names_the_cause(requests, monkeypatch):
    def fail(*_):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", fail)
    with pytest.raises(InputError, match="could not be downloaded"):
        encoders.download_language_model("someone/multilingual")
    with pytest.raises(InputError, match="neither a folder nor the name"):
        encoders.download_language_model("/no/such/folder")


def test_a_server_uses_only_the_models_that_it_offers(monkeypatch, tmp_path):
    saved = Recipe(settings=Settings(parameters={"language_model": {"model": str(tmp_path)}})).to_json()
    monkeypatch.setenv(OFFERED, "someone/multilingual")
    with pytest.raises(InputError, match="This server offers"):
        Recipe.from_json(saved)
    for name in (str(tmp_path), "/no/such/folder", "someone/else"):
        assert "This server offers" in str(obstacle(name))
        with pytest.raises(InputError, match="This server offers"):
            encoders.download_language_model(name)
    assert "This server offers" not in str(obstacle("someone/multilingual"))


def test_the_dashboard_always_limits_the_models():
    code = "import app; from encoders.methods.embedding import offered_models; print(*offered_models())"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == DEFAULT_MODEL


@with_model
def test_vectors_match_the_published_similarities():
    """The example of the sentence-transformers quickstart, which the unquantised weights made."""
    sentences = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    vectors = load_model(DEFAULT_MODEL).embed(sentences)
    published = [[1, 0.6660, 0.1046], [0.6660, 1, 0.1411], [0.1046, 0.1411, 1]]
    np.testing.assert_allclose(vectors @ vectors.T, published, atol=0.03)
    np.testing.assert_array_equal(load_model(DEFAULT_MODEL).embed(sentences[1:2]), vectors[1:2])
    assert os.environ["ORT_DISABLE_TELEMETRY"] == os.environ["HF_HUB_DISABLE_TELEMETRY"] == "1"


@with_model
def test_unseen_countries_land_among_their_kin():
    comparison = compare(COUNTRIES, **NOMINAL)
    assert comparison["one_hot"].score("roc_auc") == 0.5
    assert comparison["language_model"].score("roc_auc") > 0.95
    book = book_of(COUNTRIES, "country", "language_model", tags=NOMINAL)
    assert {book.levels[code] for code in closest(book, vector_of_name(book, "Rwanda"), 3)} < set(AFRICA)


@with_model
def test_each_name_is_embedded_once(monkeypatch):
    load_model(DEFAULT_MODEL)
    embedded, embed = Counter(), SentenceModel.embed
    monkeypatch.setattr(SentenceModel, "embed", lambda self, names: embedded.update(names) or embed(self, names))
    frame = COUNTRIES.assign(born=COUNTRIES["country"].to_numpy()[::-1])
    compare(frame, nominal=["country", "born"], jobs=1)
    assert set(AFRICA) < set(embedded)
    assert max(embedded.values()) == 1


@with_model
def test_workers_get_the_vectors_with_the_table(folder, monkeypatch):
    from encoders.lab import comparing, language

    comparing._scheduler.cache_clear()  # earlier workers have the dashboard's limit on models in their environment

    def embed_then_remove_the_model(*arguments, embed=language.embed_columns):
        embed(*arguments)
        (folder / "model.onnx").unlink()

    monkeypatch.setattr(language, "embed_columns", embed_then_remove_the_model)
    options = {"parameters": {"language_model": {"model": str(folder)}}, **NOMINAL}
    assert compare(COUNTRIES, jobs=2, **options)["language_model"].score("roc_auc") > 0.95


@with_model
@pytest.mark.parametrize("parameters", [{"one_hot": True}, {"components": 4}])
def test_a_saved_model_needs_its_language_model_only_for_new_names(folder, parameters):
    chosen = {"language_model": {"model": str(folder), **parameters}}
    fitted = encoders.fit(COUNTRIES, "y", "language_model", parameters=chosen, **NOMINAL)
    fitted.save(folder / "model.json")
    new = pd.DataFrame({"country": ["Rwanda", "Germany", *AFRICA, *EUROPE]})
    predicted = encoders.load(folder / "model.json").predict(new, accept_changes=True)
    pd.testing.assert_frame_equal(predicted, fitted.predict(new, accept_changes=True))
    assert predicted["probability"][0] > 0.5 > predicted["probability"][1]

    (folder / "model.onnx").unlink()
    loaded = encoders.load(folder / "model.json")
    np.testing.assert_allclose(loaded.predict(COUNTRIES)["probability"], predicted["probability"][2:])
    with pytest.raises(InputError, match="must hold"):
        loaded.predict(new, accept_changes=True)


@with_model
def test_other_or_damaged_weights_are_refused(folder):
    reader = book_of(COUNTRIES, "country", "language_model", tags=NOMINAL).from_names
    with pytest.raises(InputError, match="has changed"):
        replace(reader, digest="0" * 64)(["Rwanda"])
    (folder / "model.onnx").unlink()
    (folder / "model.onnx").write_text("half a download")
    comparison = compare(COUNTRIES, parameters={"language_model": {"model": str(folder)}}, **NOMINAL)
    assert comparison["one_hot"].status == "ok"
    assert "damaged" in comparison["language_model"].reason


@with_model
def test_components_and_flags():
    from sklearn.decomposition import PCA

    whole, cut, flagged = (
        book_of(COUNTRIES, "country", "language_model", parameters, NOMINAL).table()[:24]
        for parameters in ({}, {"components": 3}, {"one_hot": True})
    )
    expected = PCA(3, svd_solver="full").fit_transform(whole)
    np.testing.assert_allclose(np.abs(cut - cut.mean(axis=0)), np.abs(expected), atol=1e-9)
    np.testing.assert_allclose(np.abs(LevelMap.of(whole).places(whole)), np.abs(expected[:, :2]), atol=1e-9)
    np.testing.assert_array_equal(flagged, np.hstack([whole, np.eye(24)]))


def test_a_typed_name_lands_where_a_new_row_would():
    jobs = pd.DataFrame({"job": ["bus driver", "head nurse", "night nurse", "taxi driver"] * 2})
    book = book_of(jobs, "job", "similarity", tags={"nominal": ["job"]})
    assert nearest_levels(book, np.arange(4), 1) == [["taxi driver"], ["night nurse"], ["head nurse"], ["bus driver"]]
    assert set(closest(book, vector_of_name(book, "tram driver"), 2)) == {0, 3}
    np.testing.assert_array_equal(vector_of_name(book, "head nurse"), book.table()[1])


def test_a_search_reads_words_and_not_codes():
    frame = COUNTRIES.assign(code=[f"AB{number}X" for number in range(24)], few=["red", "blue"] * 12)
    dataset = dataset_of(frame, nominal=["country", "code", "few"])
    assert [feature.name for feature in dataset.features if holds_words(feature)] == ["country"]


@with_model
def test_preview_places_a_typed_level(preview):
    app = preview(pd.concat([COUNTRIES] * 3).assign(y=np.arange(72) % 5 % 2), new_level_language_model_country="Rwanda")
    said = next(each.value for each in app.markdown if "lands nearest" in each.value)
    assert sum(name in said for name in AFRICA) == 3


def test_preview_downloads_when_its_button_is_pressed(requests, preview):
    app = preview(shop(90))
    assert requests == []
    app.button(key="get_preview").click().run()
    assert len(requests) == 2


@with_model
def test_a_run_reads_the_names_ahead_of_its_folds(monkeypatch):
    monkeypatch.setattr("encoders.methods.embedding.NAMES_PER_BATCH", 14)
    queued, dataset = [], dataset_of(COUNTRIES, **NOMINAL)
    monkeypatch.setattr(Jobs, "start", lambda jobs, call, slow: call.carry_out_here())
    monkeypatch.setattr(Jobs, "_submit", lambda jobs, run: queued.append(run))
    run = Jobs("Ada", 0).run(dataset, Settings(("language_model",), split=Split(3, 1)))
    wait_until(lambda: queued)
    monkeypatch.delattr(SentenceModel, "embed")
    assert run.finish()["language_model"].score("roc_auc") > 0.95


@with_model
def test_the_recipe_alone_decides_whether_the_best_mix_uses_the_model(monkeypatch):
    frame = countries().rename(columns={"name": "country"})
    training, allowed = training_of(dataset_of(frame, **NOMINAL)), Settings(use_language_model=True)
    assert "language_model" not in best_mix(training, Settings()).choices["country"]
    assert "language_model" in best_mix(training, allowed).choices["country"]
    assert open_lab("fit", frame, encoder="best_mix", allow_download=True, **NOMINAL)[0].settings.use_language_model

    monkeypatch.setattr(embedding, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="optional extra"):
        best_mix(training_of(dataset_of(frame, **NOMINAL)), allowed)


@with_model
def test_free_text_is_read_for_its_meaning_and_the_model_says_what_it_needs(tmp_path):
    frame = countries().rename(columns={"name": "note"})
    frame = frame[~frame["note"].isin(["Rwanda", "Germany"])].assign(note=lambda each: "We flew to " + each["note"])
    model = encoders.fit(frame, "y", "best_mix", text="note", use_language_model=True)
    assert any("every text of “note” needs the language model" in str(note) for note in model.notes)
    model.save(tmp_path / "model.json")
    new = pd.DataFrame({"note": ["We flew to Rwanda", "We flew to Germany"]})
    rwanda, germany = encoders.load(tmp_path / "model.json").predict(new)["probability"]
    assert rwanda > 0.5 > germany


@with_model
def test_the_fetched_files_stay_in_use_when_the_cache_moves_on(folder, monkeypatch):
    cache = folder / "models--someone--model"
    for age, revision in enumerate(["newer", "fetched"], 1):
        (snapshot := cache / "snapshots" / revision).mkdir(parents=True)
        (snapshot / "model.onnx").symlink_to(folder / "model.onnx")
        (snapshot / "tokenizer.json").write_bytes((folder / "tokenizer.json").read_bytes() + b" " * age)
        os.utime(snapshot / "tokenizer.json", (0, 1_000_000 - age))
    (cache / "refs").mkdir()
    (cache / "refs" / "main").write_text("newer")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(folder))
    assert {file.parent.name for file in embedding._files("someone/model")} == {"fetched"}
    assert load_model("someone/model").digest != load_model(str(cache / "snapshots" / "newer")).digest
