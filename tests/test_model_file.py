"""The model file: it predicts the same, holds no rows, and is refused when damaged."""

import hashlib
import json
import pickle

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import encoders
from encoders import InputError
from encoders.methods.catalogue import CATALOGUE
from encoders.model.fitted import FittedModel
from tests.helpers import FILES, shop


@pytest.fixture(scope="module")
def model():
    return encoders.fit(shop(2_000).assign(customer=[f"c{row}" for row in range(2_000)]), "y")


@pytest.fixture
def new():
    return shop(400, seed=1).drop(columns="y").assign(customer=[f"n{row}" for row in range(400)])


@pytest.mark.parametrize("encoder", [*CATALOGUE, "my_mix", "rule_mix", "best_mix", "significant:one_hot"])
def test_every_encoder_predicts_the_same_from_its_file(encoder):
    frame = shop(300, "regression" if encoder in ("quantile", "summary") else "binary", gaps=True)
    mix = {"city": "string", "plan": "drop"} if encoder == "my_mix" else {}
    fitted = encoders.fit(frame, "y", encoder, mix=mix, scaling="z_score")
    new = frame.head(30).assign(city=["Berne", "Oslo;Riga", None] * 10)
    expected = fitted.predict(new, accept_changes=True)
    assert expected.iloc[:, -1].nunique() > 10
    for again in (FittedModel.from_bytes(fitted.to_bytes()), pickle.loads(pickle.dumps(fitted))):
        pd.testing.assert_frame_equal(again.predict(new, accept_changes=True), expected, rtol=1e-12)


@pytest.mark.parametrize("kind", ["forest", "boosting", "mlp"])
def test_other_models_live_in_python(kind, new, tmp_path):
    fitted = encoders.fit(shop(300), "y", model=kind)
    predicted = pickle.loads(pickle.dumps(fitted)).predict(new)
    assert (predicted["prediction"] == shop(400, seed=1)["y"]).mean() > 0.6
    with pytest.raises(InputError, match="lives in Python"):
        fitted.save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_a_model_of_format_1_opens_whole():
    expected = pd.read_csv(FILES / "model_format_1_predictions.csv")
    found = encoders.load(FILES / "model_format_1.json").predict(FILES / "model_format_1_rows.csv", accept_changes=True)
    pd.testing.assert_frame_equal(found, expected, atol=1e-12)


def test_a_model_of_format_1_with_curves_pairs_and_a_log_target_opens_whole():
    rows = pd.read_csv(FILES / "model_format_1_curves_rows.csv")
    expected = rows.pop("expected")
    found = encoders.load(FILES / "model_format_1_curves.json").predict(rows, accept_changes=True)
    assert found["prediction"].tolist() == pytest.approx(expected.tolist())


def test_a_model_file_holds_no_rows():
    frame = shop(3_000).assign(name=[f"Person {row}" for row in range(3_000)])
    fitted = encoders.fit(frame, "y", "catboost", derived=(encoders.Derivation("initial", "prefix", ("name",), 8),))
    content = fitted.to_bytes()
    assert len(content) < 8_000
    assert b"Person 12" not in content
    assert len(pickle.dumps(fitted)) < 12_000


@given(st.data())
def test_a_damaged_file_is_refused(model, data):
    content = model.to_bytes().rstrip()
    at = data.draw(st.integers(0, len(content) - 1))
    with pytest.raises(InputError, match=r"damaged|not an Encoder Lab model|no Encoder Lab model|Upgrade"):
        FittedModel.from_bytes(
            content[:at] + data.draw(st.sampled_from([b"", b"#" + content[at + 1 :], b"\xff" + content[at:]]))
        )


@pytest.mark.parametrize(
    "edit",
    [
        lambda content: content["points"]["tables"][0]["values"].pop(),
        lambda content: content["points"]["tables"][0].update(sources=["absent"]),
        lambda content: content["points"]["tables"][0].update(names=[{"reader": {"kind": "os.system"}}]),
        lambda content: content["schema"]["columns"][0].update(role="anything"),
    ],
)
def test_parts_that_do_not_fit_are_refused_despite_a_right_checksum(model, edit):
    content = json.loads(model.to_bytes())
    del content["encoder_lab_model"], content["sha256"]
    edit(content)
    checksum = hashlib.sha256(json.dumps(content, separators=(",", ":")).encode()).hexdigest()
    with pytest.raises(InputError, match="damaged"):
        FittedModel.from_bytes(json.dumps({"encoder_lab_model": 2, "sha256": checksum, **content}).encode())


def test_other_files_are_named_as_such(model):
    with pytest.raises(InputError, match="not an Encoder Lab model"):
        FittedModel.from_bytes(pickle.dumps(model))
    with pytest.raises(InputError, match="format “3”"):
        FittedModel.from_bytes(b'{"encoder_lab_model": 3}')


def test_one_number_against_the_rest_predicts_from_its_file():
    frame = shop(300).assign(y=[1, 2, 3] * 100, plan=["basic", "plus", "team"] * 100)
    model = FittedModel.from_bytes(encoders.fit(frame, "y", positive=3, nominal="plan").to_bytes())
    assert model.predict(frame)["prediction"].tolist() == ["not 3", "not 3", "3"] * 100


def test_a_model_of_format_2_opens_whole():
    rows = pd.read_csv(FILES / "model_format_2_rows.csv")
    expected = rows.pop("expected")
    found = encoders.load(FILES / "model_format_2.json").predict(rows, accept_changes=True)
    assert found["prediction"].tolist() == pytest.approx(expected.tolist(), rel=1e-12)
