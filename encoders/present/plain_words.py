"""How well a model does and what drives it, for someone who has never heard of ROC AUC."""

from encoders.experiment.comparison import Comparison, Problem
from encoders.experiment.metrics import amount, decimals_for, metric_named
from encoders.insight.alternatives import TRIFLE, Change, ColumnEncoders
from encoders.insight.decisions import TOP_SHARE, RightClass, TopShare, Worth, performance, worth
from encoders.insight.importance import ColumnImportance, Importance
from encoders.insight.profiles import Group, Profile
from encoders.insight.verdict import Verdict
from encoders.messages import counted, listing, quote, quoted
from encoders.methods.catalogue import CATALOGUE
from encoders.model.outcome import Outcome
from encoders.present.wording import name_of
from encoders.table.tags import Task


def percent(share: float) -> str:
    """Never 0% or 100% for what is neither."""
    if share in (0, 1) or 0.02 <= share <= 0.98:
        return f"{share:.0%}"
    return "under 0.1%" if share < 0.001 else "over 99.9%" if share > 0.999 else f"{share:.1%}"


def outcome_of(verdict: Verdict) -> Outcome:
    """Return what the comparison predicts, under the user's names."""
    comparison = verdict.comparison
    return Outcome(comparison.target, comparison.task, comparison.classes).judged(verdict.judging)


def describe_target(verdict: Verdict) -> str:
    outcome, comparison = outcome_of(verdict), verdict.comparison
    rows = outcome.rows(comparison.rows)
    if comparison.task == "regression":
        return f"The model estimates {outcome.title} for each of {rows}."
    if comparison.task == "multiclass":
        return f"For each of {rows}, the model predicts {outcome.title}, whose values are {quoted(outcome.classes, 5)}."
    share = percent(comparison.class_shares[1])
    return f"The model scores each of {rows} by the {outcome.quantity()}, which comes true for {share} of them."


def describe_testing(comparison: Comparison) -> str:
    """It explains the word that the verdict uses for one test."""
    tests = len(comparison.fold_labels)
    if comparison.forward_in_time:
        return f"It learned from earlier rows and was tested on later ones, in {counted(tests, 'test period')}."
    unseen = "It was tested on rows that it had not seen"
    return f"{unseen}." if tests == 1 else f"{unseen}, {tests} times; each such test is a fold."


def describe_performance(verdict: Verdict) -> str:
    found, outcome = performance(verdict), outcome_of(verdict)
    if isinstance(found, TopShare):
        sought = outcome.classes.index(found.sought)
        return (
            f"The {TOP_SHARE:.0%} of {outcome.rows_name} with the {'highest' if sought else 'lowest'} scores hold "
            f"{found.found:.0%} of all those {outcome.having(sought)}. Picking at random would find {TOP_SHARE:.0%}."
        )
    if isinstance(found, RightClass):
        return (
            f"The model names the right {outcome.title} for {percent(found.accuracy)} of {outcome.rows_name}. "
            f"Always guessing the commonest is right for {percent(found.of_a_guess)}."
        )
    return (
        f"The model's estimate of {outcome.title} is off by {amount(found.error)} on average. "
        f"Always guessing the mean is off by {amount(found.of_a_guess)}."
    )


def describe_action(verdict: Verdict) -> str:
    """Return what acting on the recommendation is worth, if the user has given costs, and otherwise nothing."""
    found = worth(verdict, verdict.recommended.result)
    if found is None or found.is_an_example:
        return ""
    advice, remark = describe_worth(found, outcome_of(verdict))
    return f"A success earns {found.earns:,.10g} and an action costs {found.costs:,.10g}. {advice} {remark}"


def describe_success(found: Worth, outcome: Outcome) -> str:
    return (
        f"Successes are the {outcome.rows_name} {outcome.having(found.sought)}, so the list starts with the "
        f"{'highest' if found.sought else 'lowest'} scores. "
        "It ends where a success's chance no longer pays for the action, which the dot marks. "
        f"The figures come from {outcome.rows_name} that the model had not seen."
    )


def successes_name(found: Worth, outcome: Outcome) -> str:
    return outcome.title if outcome.label and found.sought else "successes"


def describe_worth(found: Worth, outcome: Outcome) -> tuple[str, str]:
    """Return the advice, and what to compare it with. The report's script words them in the same way."""
    acted, nets, at = found.curve["acted"], found.nets, found.chosen

    def top(point: int) -> str:
        return f"the {'top' if found.sought else 'bottom'} {acted[point]:.{1 if 0 < acted[point] < 0.02 else 0}%}"

    advice = (
        f"Act on {top(at)}: {found.rows * acted[at]:,.0f} {outcome.rows_name}, "
        f"{found.rows * found.curve['successes'][at]:,.0f} {successes_name(found, outcome)}, {amount(nets[at])} net."
    )
    remark, best = f"Acting on all of them nets {amount(nets[acted.idxmax()])}.", nets.idxmax()
    if nets[best] > 0 and nets[at] < 0.9 * nets[best]:
        remark += f" In hindsight {top(best)} did better, at {amount(nets[best])} net."
    return advice, remark


def describe_importance(importance: Importance) -> str:
    target, needed = quote(importance.target), importance.mattering[:3]
    if not needed:
        return f"No column is clearly needed to predict {target}."
    names = [quote(each.name) + (f" (or {quoted(each.together, 2)})" if each.together else "") for each in needed]
    return f"To predict {target}, the model relies most on {listing(names)}."


def describe_shuffling(importance: Importance) -> str:
    metric, deciding = importance.metric, importance.deciding
    instead = "" if metric == deciding else f"{deciding.title} is too coarse to rank columns, so {metric.title} does. "
    return (
        f"{instead}The recommended model, with {name_of(importance.result)}, scores {metric.title} "
        f"{metric.format(importance.score)}. A column's loss is how much worse that gets when the column is shuffled "
        "among the held-out rows. "
        "Columns that move together are shuffled together; the model may need one or all."
    )


def names_together(column: ColumnImportance) -> str:
    """Return a column's name with those that it overlaps, as in "day minutes, or day charge"."""
    others = column.together if len(column.together) < 2 else [f"{len(column.together)} like it"]
    return ", or ".join([column.name, *others])


def describe_group(group: Group | None, profile: Profile) -> str:
    if group is None:
        return ""
    if profile.about is not None:
        return f"{group.name} ({percent(group.mean)})"
    largest = max(abs(each.mean) for each in profile.groups)
    return f"{group.name} ({group.mean:z,.{decimals_for([largest])}f})"


def describe_column_advice(found: ColumnEncoders, task: Task) -> str:
    metric = metric_named(task, None)
    if found.best != "one_hot":
        gain = metric.format(found.tried[found.best].gain)
        return f"{CATALOGUE[found.best].title} tested best, {gain} {metric.title} ahead of one-hot."
    if found.tried:
        return f"{listing(CATALOGUE[name].title for name in found.tried)} tested no better than one-hot, beyond noise."
    return "With two levels, all encoders are alike." if found.levels <= 2 else "Its part is too small to try others."


def describe_rule_gap(gap: Change | Problem, task: Task) -> str:
    if isinstance(gap, Problem):
        return f"The rule's encoders cannot be used on this table. {gap.reason}"
    metric = metric_named(task, None).title
    if abs(gap.gain) < TRIFLE:
        return f"On this table, the rule's encoders score about the same {metric} as one-hot."
    doubt = ", which may be chance" if gap.low <= 0 <= gap.high else ""
    side = "higher" if gap.gain > 0 else "lower"
    return f"On this table, the rule's encoders score {abs(gap.gain):.3f} {side} in {metric} than one-hot{doubt}."
