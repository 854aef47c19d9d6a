"""Settings files: old formats open whole, and wrong ones are refused."""

import json

import pandas as pd
import pytest

import encoders
from encoders import InputError
from encoders.lab.recipe import Recipe
from tests.helpers import FILES, shop


@pytest.mark.parametrize("version", [1, 2, 3])
def test_settings_of_every_format_open_whole(version):
    stored = (FILES / f"settings_format_{version}.json").read_text(encoding="utf-8")
    opened = json.loads(Recipe.from_json(stored).to_json())
    earlier, now = (
        pd.json_normalize(each).iloc[0].drop("encoder_lab_settings") for each in (json.loads(stored), opened)
    )
    assert earlier.to_dict().items() <= now.to_dict().items()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("not json", "not JSON"),
        ('{"encoder_lab_settings": 1, "settings": {"encoders": ["magic"]}}', "no encoder “magic”"),
        ("[1]", "no Encoder Lab settings"),
        ('{"encoder_lab_settings": 99}', "Upgrade"),
        ('{"encoder_lab_settings": 1, "settings": {"model": {"kind": "os.system"}}}', "settings.model.kind"),
        ('{"encoder_lab_settings": 1, "settings": {"split": {"fold": 3}}}', "settings.split.fold"),
        ('{"encoder_lab_settings": 1, "settings": {"split": {"folds": 1}}}', "Folds must be"),
    ],
)
def test_bad_settings_are_refused(content, said):
    with pytest.raises(InputError, match=said):
        Recipe.from_json(content)


def test_settings_for_another_table_name_the_columns(tmp_path):
    (tmp_path / "settings.json").write_text(encoders.compare(shop(), "y", encoders="count", repeats=1).recipe.to_json())
    with pytest.raises(InputError, match="lacks “city”; the settings do not know “town”"):
        encoders.compare(shop().rename(columns={"city": "town"}), settings=tmp_path / "settings.json")
