"""The doubts that a result raises: is it too good to be true, and what is left without the columns that make it so?"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from encoders.doubts import Answer, Doubt, DoubtKind, doubt, open_doubts
from encoders.experiment.comparison import Comparison, Result
from encoders.experiment.fitting import fit_again
from encoders.experiment.metrics import metric_named
from encoders.experiment.splits import plan_splits
from encoders.insight.candidates import candidate
from encoders.insight.importance import Importance
from encoders.insight.too_good import EXACT, Suspects, find_suspects
from encoders.insight.verdict import Verdict
from encoders.lab.recipe import Recipe
from encoders.messages import quote
from encoders.methods.mix import mix_that_fits
from encoders.table.tagging import TaggedTable, tag_table

_WORTH_A_LOOK = 0.8  # ROC AUC or R² of the best result
_MATERIAL_LOSS = 0.02  # in the same terms; a smaller one means that the table is easy with or without the columns
_ONE, _SEVERAL = ("Is", "Alone it predicts", "it"), ("Are", "Together they predict", "them")


def doubts_on(
    tagged: TaggedTable, recipe: Recipe, verdict: Verdict, importance: Callable[[], Importance]
) -> list[Doubt]:
    """Return the table's open doubts with those that this result raises, the weightiest first."""
    doubts = open_doubts(tagged.all_notes, recipe.answered)
    if leaks := _leaks_in_use(tagged, doubts):
        without = _result_without(tagged, verdict, [each.columns[0] for each in leaks])
        loss = _loss_in_words(verdict, without, "it" if len(leaks) == 1 else "all such columns")
        doubts += [replace(each, facts=each.facts | {"why": f"{each.facts['why']} {loss}"}) for each in leaks]
    elif suspects := _suspects(tagged, recipe, verdict):
        doubts.append(_too_good(tagged, verdict, suspects))
    if trends := _trends(tagged):
        doubts += _future_doubts(trends, importance())[:1]
    return open_doubts(doubts, recipe.answered)


def needs_a_look(tagged: TaggedTable, comparison: Comparison) -> bool:
    """Return whether this result could add to the table's doubts, which takes some fitting to find out."""
    return _is_high(comparison) or bool(_trends(tagged) or _leaks_in_use(tagged, open_doubts(tagged.notes)))


def _is_high(comparison: Comparison) -> bool:
    best = max(result.score(metric_named(comparison.task, None).id) for result in comparison.scored)
    return best >= _WORTH_A_LOOK or comparison.task == "multiclass"  # one settled class hardly shows in the score


def _trends(tagged: TaggedTable) -> dict[str, str]:
    """Return each column of days elapsed with its date, where the rows could be split by time and are not."""
    can_split = not (tagged.tags.time or tagged.tags.group)
    return {name: tagged.parts[name] for name in tagged.dataset.trends if can_split and name in tagged.parts}


def _future_doubts(trends: dict[str, str], ranked: Importance) -> list[Doubt]:
    """Return the offer of a split by time for each date whose trend the model needs, the most needed first."""
    margin = ranked.metric.margin_at(ranked.score)
    return [
        doubt(
            DoubtKind.FUTURE,
            [trends[column.name]],
            Answer("no, keep random folds"),
            Answer("yes, split by time", {"time": trends[column.name]}),
            metric=ranked.metric.title,
            score=ranked.metric.format(ranked.score),
            shuffled=ranked.metric.format(ranked.score - ranked.metric.sign * column.loss),
        )
        for column in ranked.columns
        if column.name in trends and column.matters and column.loss >= margin
    ]


def _leaks_in_use(tagged: TaggedTable, doubts: list[Doubt]) -> list[Doubt]:
    return [each for each in doubts if each.kind is DoubtKind.LEAK and tagged.tags.roles[each.columns[0]] != "ignore"]


def _suspects(tagged: TaggedTable, recipe: Recipe, verdict: Verdict) -> Suspects | None:
    suspects = find_suspects(tagged.dataset) if _is_high(verdict.comparison) else None
    if suspects is None or all(name in tagged.parts for name in suspects.columns):  # a date is known in advance
        return None
    return None if any(f"leak:{name}" in recipe.answered for name in suspects.columns) else suspects


def _too_good(tagged: TaggedTable, verdict: Verdict, suspects: Suspects) -> Doubt:
    """Return the doubt on these columns. It does not matter if the table is about as easy without them."""
    names, is_amount = suspects.columns, verdict.comparison.task == "regression"
    metric, without = metric_named(verdict.comparison.task, None).id, _result_without(tagged, verdict, names)
    loses = not without or verdict.recommended.result.score(metric) - without.score(metric) >= _MATERIAL_LOSS
    verb, alone, them = _ONE if len(names) == 1 else _SEVERAL
    what = f"the class {quote(suspects.settled_class)}" if suspects.settled_class else "the target"
    why = f"{alone} {what} almost perfectly ({'R²' if is_amount else 'ROC AUC'} {suspects.score:.3f})."
    return doubt(
        DoubtKind.TOO_GOOD,
        names,
        Answer(f"yes, use {them}"),
        Answer(f"no, leave {them} out", {"ignore": list(names)}),
        matters=loses or (is_amount and suspects.score >= EXACT),
        verb=verb,
        why=f"{why} {_loss_in_words(verdict, without, them)}",
    )


def _result_without(tagged: TaggedTable, verdict: Verdict, names: Sequence[str]) -> Result | None:
    """Return the recommended encoder's result on the same folds without these columns, if any other is left."""
    settings, result = verdict.comparison.settings, verdict.recommended.result
    reduced = tag_table(tagged.source, tagged.tags.with_roles(dict.fromkeys(names, "ignore")))
    if not reduced.dataset.input_names:
        return None
    mix = mix_that_fits(settings.mix, reduced.tags)
    plan, settings = plan_splits(tagged.dataset, settings), replace(settings, mix=mix)
    dataset, chosen = replace(reduced.dataset, groups=plan.dataset.groups), candidate(result.id, settings)
    folds = plan.folds[: len(result.fits)]
    return replace(result, fits=tuple(fit_again(dataset, settings, folds, replace(chosen, shuffles_columns=False))))


def _loss_in_words(verdict: Verdict, without: Result | None, them: str) -> str:
    if without is None:
        return f"Without {them}, no column is left to predict from."
    metric, score = verdict.metric, without.score(verdict.metric.id, verdict.threshold)
    scores = f"{metric.format(score)} in place of {metric.format(verdict.recommended.score)}"
    return f"Without {them}, {without.title} scores {metric.title} {scores}."
