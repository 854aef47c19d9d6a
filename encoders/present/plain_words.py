"""How well a model does and what drives it, for someone who has never heard of ROC AUC."""

from encoders.experiment.comparison import Comparison, Problem
from encoders.experiment.metrics import amount, decimals_for, metric_named
from encoders.insight.alternatives import TRIFLE, Change, ColumnEncoders
from encoders.insight.decisions import TOP_SHARE, Costs, Performance, RightClass, TopShare, Worth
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
    return Outcome(verdict.comparison.target, verdict.comparison.task, verdict.comparison.classes)


def describe_target(comparison: Comparison) -> str:
    target, rows = quote(comparison.target), counted(comparison.rows, "row")
    if comparison.task == "regression":
        return f"The model estimates {target} for each of {rows}."
    if comparison.task == "multiclass":
        return f"For each of {rows}, the model predicts {target}, whose values are {quoted(comparison.classes, 5)}."
    positive, share = quote(comparison.classes[1]), percent(comparison.class_shares[1])
    return f"The model scores each row by the chance that {target} is {positive}, as it is in {share} of the {rows}."


def describe_testing(comparison: Comparison) -> str:
    """It explains the word that the verdict uses for one test."""
    tests = len(comparison.fold_labels)
    if comparison.forward_in_time:
        return f"It learned from earlier rows and was tested on later ones, in {counted(tests, 'test period')}."
    unseen = "It was tested on rows that it had not seen"
    return f"{unseen}." if tests == 1 else f"{unseen}, {tests} times; each such test is a fold."


def describe_performance(performance: Performance, target: str) -> str:
    if isinstance(performance, TopShare):
        return (
            f"The {TOP_SHARE:.0%} of rows that the model finds likeliest hold {performance.found:.0%} of all those "
            f"whose {quote(target)} is {quote(performance.sought)}. Picking at random would find {TOP_SHARE:.0%}."
        )
    if isinstance(performance, RightClass):
        return (
            f"The model names the right {quote(target)} for {percent(performance.accuracy)} of rows. "
            f"Always guessing the commonest is right for {percent(performance.of_a_guess)}."
        )
    return (
        f"The model's estimate of {quote(target)} is off by {amount(performance.error)} on average. "
        f"Always guessing the mean is off by {amount(performance.of_a_guess)}."
    )


def describe_costs(costs: Costs) -> str:
    sentences = (
        f"With a miss costing {costs.miss:,.10g} and a false alarm {costs.false_alarm:,.10g}, act on every row whose "
        f"chance is above {costs.threshold:g}. Errors then cost {amount(1000 * costs.at_threshold)} per 1,000 rows, "
        f"against {amount(1000 * costs.at_half)} at a threshold of 0.5 and {amount(1000 * costs.without_model)} "
        "without a model."
    )
    if costs.cheaper is None:
        return sentences
    threshold, cost = costs.cheaper
    return f"{sentences} On these rows {threshold:.2g} cost only {amount(1000 * cost)}, so check the calibration."


def describe_success(worth: Worth, outcome: Outcome) -> str:
    return (
        f"You act on the {outcome.rows_name} that are likeliest to be successes, which are those "
        f"{outcome.having(worth.sought)}. The figures come from {outcome.rows_name} that the model had not seen."
    )


def successes_name(worth: Worth, outcome: Outcome) -> str:
    return outcome.title if outcome.label and worth.sought else "successes"


def describe_worth(worth: Worth, outcome: Outcome) -> tuple[str, str]:
    """Return the advice, and what to compare it with. The report's script words them in the same way."""
    acted, nets, at = worth.curve["acted"], worth.nets, worth.chosen

    def top(point: int) -> str:
        return f"the top {acted[point]:.{1 if 0 < acted[point] < 0.02 else 0}%}"

    advice = (
        f"Act on {top(at)}: {worth.rows * acted[at]:,.0f} {outcome.rows_name}, "
        f"{worth.rows * worth.curve['successes'][at]:,.0f} {successes_name(worth, outcome)}, {amount(nets[at])} net."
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
    metric = importance.metric
    return (
        f"The recommended model, with {name_of(importance.result)}, scores {metric.title} "
        f"{metric.format(importance.score)}. A column's loss is how much worse that gets when the column is shuffled "
        "among the held-out rows. Columns that say much the same are shuffled together."
    )


def names_together(column: ColumnImportance) -> str:
    """Return a column's name with those that it overlaps, as in "day minutes, or day charge"."""
    others = column.together if len(column.together) < 2 else [f"{len(column.together)} like it"]
    return ", or ".join([column.name, *others])


def profile_title(profile: Profile, target: str) -> str:
    return f"Mean {target}" if profile.about is None else f"Share with {target} = {profile.about}"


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
