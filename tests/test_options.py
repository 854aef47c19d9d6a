"""Every declared option, through Python, the command line, a settings file and the dashboard's workspace."""

import json

import pytest

import encoders
from encoders import Derivation, InputError, Model, Settings, Split
from encoders.cli.arguments import parser
from encoders.cli.main import main
from encoders.lab.questions import options_for
from encoders.lab.recipe import OPTIONS, TOPICS, Recipe
from encoders.present.run_names import choices_in_words
from tests.helpers import shop, uploaded

# For the options whose declaration does not suggest another value: a value, and how it is typed.
EXAMPLES = {
    "encoding": ("cp1252", "--encoding cp1252"),
    "separator": (",", "--sep comma"),
    "header": (True, "--header"),
    "skip_rows": (0, "--skip-rows 0"),
    "sheet": ("Sheet1", "--sheet Sheet1"),
    "day_first": (True, "--dates day-first"),
    "drop_summary_rows": (False, "--keep-summary-rows"),
    "target": ("y", "--target y"),
    "positive": ("0", "--positive 0"),
    "unranked": ({"size": ("XS",)}, "--no-rank size=XS"),
    "merges": ({"city": {"Cork": "Bern"}}, "--merge city:Cork=Bern"),
    "missing_codes": ({"price": (-9.0,)}, "--missing-codes price=-9"),
    "derived": ((Derivation("initial", "prefix", ("city",)),), "--derive initial=prefix:city:1"),
    "group": ("city", "--group city"),
    "time": ("price", "--time price"),
    "ordinal": ({"plan": ("team", "plus", "basic")}, "--ordinal plan=team,plus,basic"),
    "parameters": ({"base_n": {"base": 4}}, "--param base_n.base=4"),
    "directions": ({"price": "up"}, "--direction price=up"),
    "mix": ({"city": "woe"}, "--mix city=woe"),
    "overrules": ({"city": {"tight_memory": True}}, "--overrule city:tight_memory=yes"),
    "cross_fit": (False, "--no-cross-fit"),
    "keep_copies_together": (False, "--split-copies"),
    "encoders": (("woe",), "--encoders woe"),
    "metric": ("f1", "--metric f1"),
    "outcome_name": ("cancels", "--outcome-name cancels"),
    "rows_name": ("customers", "--rows-name customers"),
    "roles": ({"plan": "ignore"}, "--ignore plan"),
    "orders": ({"size": ("XL", "L", "M", "S", "XS")}, None),
}


def example(option):
    flag = option.name.replace("_", "-")
    if option.name in EXAMPLES:
        return EXAMPLES[option.name]
    if option.kinds == [bool]:
        return not option.default, f"--no-{flag}" if option.default else f"--{flag}"
    if tuple in option.kinds:
        return ("plan",), f"--{flag} plan"
    if option.bounds:
        value = option.bounds[0] + (0.25 if float in option.kinds else 0 if option.default is None else 1)
    else:
        value = next(choice for choice in option.choices if choice != option.default)
    return value, f"--{flag} {value}"


def from_the_command_line(typed):
    given = vars(parser().parse_args(["compare", "table.csv", *typed.split()]))
    return Recipe().updated(**{name: value for name, value in given.items() if name in OPTIONS})


@pytest.mark.parametrize("option", OPTIONS.values(), ids=OPTIONS)
def test_an_option_means_the_same_in_every_interface(option):
    value, typed = example(option)
    wanted = Recipe().updated(**{option.name: value})
    assert wanted != Recipe() and option.title and option.help.endswith(".")
    assert option.name in TOPICS["tags"] or wanted.option(option.name) == value
    assert Recipe.from_json(wanted.to_json()) == wanted
    assert typed is None or from_the_command_line(typed) == wanted
    assert f"\n{option.name}" in encoders.compare.__doc__ or f" {option.name}" in encoders.compare.__doc__

    if option.name not in ("sheet", "gap", "text"):  # these need a workbook, a time column and free text
        space = uploaded(shop(40)).space
        before = space.recipe.updated(**{option.name: value})
        space.update(**{option.name: value})
        assert space.take_problem() is None
        assert (space.recipe.reading, space.recipe.settings, space.recipe.judging) == (
            before.reading,
            before.settings,
            before.judging,
        )
        assert space.recipe.tags.roles == before.tags.roles


@pytest.mark.parametrize("question", ["encode", "coefficients", "fit", "explain"])
def test_a_question_refuses_the_options_that_it_does_not_use(question, capsys):
    unused = [option for option in OPTIONS.values() if option.name not in options_for(question)]
    assert unused
    for option in unused:
        value, typed = example(option)
        with pytest.raises(InputError, match=f"“{option.name}” would not be used"):
            getattr(encoders, question)(shop(30), target="y", encoder="one_hot", **{option.name: value})
        assert main([question, "table.csv", "--encoder", "one_hot", "--output", "x", *typed.split()]) == 2
        assert typed.split()[0] in capsys.readouterr().err


@pytest.mark.parametrize(
    ("function", "options", "why"),
    [
        (encoders.fit, {"trees": 5}, "parameter of forest, boosting and lightgbm"),
        (encoders.compare, {"model": "forest", "c": 5}, "parameter of logistic"),
        (encoders.fit, {"encoder": "woe", "mix": {"city": "count"}}, "it is for my_mix"),
        (encoders.fit, {"parameters": {"base_n": {"base": 4}}}, "nothing here uses base_n"),
        (encoders.compare, {"encoders": "woe", "parameters": {"base_n": {"base": 4}}}, "nothing here uses base_n"),
        (encoders.compare, {"encoders": "woe", "use_language_model": True}, "it is for best_mix"),
        (encoders.fit, {"model": Model("forest", c=3)}, "parameter of logistic"),
        (encoders.fit, {"split": Split(folds=3)}, "fit does not read it"),
        (encoders.explain, {"model": "forest"}, "only the linear model"),
        (encoders.encode, {"encoder": "count", "scaling": "z_score"}, "do not depend on it"),
        (encoders.compare, {"task": "regression", "threshold": 0.2}, "needs a binary target"),
    ],
)
def test_an_option_that_this_model_or_encoder_would_not_use_is_refused(function, options, why):
    with pytest.raises(InputError, match=why):
        function(shop(30), target="y", **options)


def test_a_mix_is_used_wherever_it_is_given():
    frame, mix = shop(200), {"city": "woe"}
    assert encoders.fit(frame, "y", mix=mix).encoder == "My mix"
    assert (
        encoders.fit(frame, "y", settings=Settings(mix=mix), split=Split(keep_copies_together=False)).encoder
        == "My mix"
    )
    assert "Weight of evidence" in encoders.explain(frame, "y", mix=mix).effects.to_string()
    compared = encoders.compare(frame, "y", encoders="one_hot", mix=mix, holdout=0.3)
    assert {result.id for result in compared.comparison.contenders} == {"one_hot", "my_mix"}


@pytest.mark.parametrize("wrong", [{"levels": {"fill_missing": "no"}}, {"seed": True}, {"split": {"folds": "3"}}])
def test_a_settings_file_is_held_to_the_declared_types(wrong):
    with pytest.raises(InputError, match="wrong at “settings"):
        Recipe.from_json(json.dumps({"encoder_lab_settings": 2, "settings": wrong}))


def test_advise_takes_a_table_of_numbers_in_both_interfaces(tmp_path, capsys):
    shop(80)[["price", "y"]].to_csv(file := tmp_path / "numbers.csv", index=False)
    assert main(["advise", str(file), "--target", "y", "--json"]) == 0
    ranked = [each["name"] for each in json.loads(capsys.readouterr().out)["importance"]]
    assert ranked == encoders.advise(file, "y")["Column"].tolist() == ["price"]


def test_the_report_lists_the_options_that_were_used():
    settings = Settings(("m_estimate",), {"m_estimate": {"m": 50.0}}, model=Model("forest", trees=7, c=3))
    listed = choices_in_words(Recipe(settings=settings))
    assert (listed["Trees"], listed["Encoders' parameters"]) == ("7", "“m_estimate”: “m”: 50")
    assert not {"C", "Most columns"} & listed.keys()
