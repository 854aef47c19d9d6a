"""Findings in words that a manager can repeat."""

from dataclasses import dataclass

from encoders.experiment.comparison import Comparison, Result
from encoders.experiment.metrics import amount
from encoders.insight.contrast import Contrast
from encoders.insight.default_set import (
    BEST_MIX,
    MANY_LEVELS,
    NATIVE_BOOSTING,
    NATIVE_LIGHTGBM,
    PLAIN_COLUMNS,
    PLAIN_NUMBERS,
    Suited,
)
from encoders.insight.findings import Absence, Across, Choice, Findings, Gain, find
from encoders.insight.ladder import Rung
from encoders.insight.verdict import CONSTANT, RankedResult, Verdict
from encoders.messages import counted, listing, quote, quoted

STANDINGS_EXPLAINED = (
    "Tied: the measured gap is within the margin. Behind: it is larger, and its interval excludes zero. "
    "Unclear: it is larger, but could be chance."
)
ENCODER_QUESTION = "Does the encoder matter here?"
GAIN_QUESTION = "How much more is there to gain?"
MODEL_QUESTION = "Would another model do better?"

_THRESHOLD_METRICS = ("accuracy", "balanced_accuracy", "precision", "recall", "f1")
_IN_A_SENTENCE = {
    BEST_MIX: "the best mix",
    "rule_mix": "the rule's mix",
    "short_mix": "the short mix",
    NATIVE_BOOSTING: "gradient boosting without an encoder",
    NATIVE_LIGHTGBM: "LightGBM without an encoder",
}
_ABSENCES: dict[Absence, str] = {
    "awaited": "has no result yet",
    "stopped": "had not finished when the run was stopped",
    "failed": "could not be scored",
}
_STANDINGS = {"same": "Tied", "loss": "Tied", "unproven": "Unclear", "clear": "Behind"}  # by what the better one gains
_FEW_FOLDS = 5


@dataclass(frozen=True)
class Summary:
    headline: str
    reason: str
    answers: dict[str, str]  # a question, and its answer
    groups: dict[str, str]  # a standing, and who has it
    remarks: tuple[str, ...]  # what could change the decision
    caveats: tuple[str, ...]  # how far to trust it
    method: str  # what the intervals and the margin mean

    def __str__(self) -> str:
        answers = (f"{question} {answer}" for question, answer in self.answers.items())
        groups = (f"{name}: {text}" for name, text in self.groups.items())
        return "\n".join(
            [f"{self.headline} {self.reason}", *answers, *groups, *self.remarks, *self.caveats, self.method]
        )


def summarise(verdict: Verdict) -> Summary:
    found = find(verdict)
    headline = _headline(verdict, found)
    return Summary(
        f"So far, {headline[0].lower()}{headline[1:]}" if "awaited" in found.absent.values() else headline,
        _reason(verdict, found),
        _answers(verdict, found),
        _groups(verdict),
        tuple(_remarks(verdict, found)),
        tuple(_caveats(verdict, found)),
        _method(verdict),
    )


def name_of(result: Result) -> str:
    return _IN_A_SENTENCE.get(result.id, result.title)


def standing_of(verdict: Verdict, place: RankedResult) -> str:
    """Return how a result stands: a plain encoder against the best of them, and a mix against the leader."""
    peer = verdict.peer_of(place)
    if place in verdict.baselines:
        return "Baseline"
    if place is peer:
        return "Best" if place is verdict.leader else "Best plain"
    return _STANDINGS[Gain(verdict.contrast(place, peer)).kind]


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _model(comparison: Comparison) -> str:
    return comparison.settings.model.in_a_sentence(comparison.task)


def _both_scores(contrast: Contrast) -> str:
    metric = contrast.metric
    return f"{metric.title} {metric.format(contrast.rival_score)} against {metric.format(contrast.score)}"


def _unit(comparison: Comparison) -> str:
    return "test period" if comparison.forward_in_time else "fold"


def _doubt(comparison: Comparison) -> str:
    folds, unit = len(comparison.fold_labels), _unit(comparison)
    if folds == 1:
        return "one split of these rows is not enough to be sure"
    if folds <= _FEW_FOLDS:
        return f"{counted(folds, unit)} are too few to be sure"
    return f"the {unit}s vary too much to be sure"


def describe_gain(gain: Gain, comparison: Comparison, subject: str | None = None, base: str | None = None) -> str:
    contrast = gain.contrast
    subject, base = capitalised(subject or name_of(contrast.rival)), base or name_of(contrast.result)
    by, scores = contrast.gap_text, _both_scores(contrast)
    return {
        "clear": f"{subject} beats {base} by {by} ({scores}).",
        "unproven": f"{subject} leads {base} by {by} ({scores}), but {_doubt(comparison)}.",
        "same": f"{subject} scores about the same as {base} ({scores}).",
        "loss": f"{subject} trails {base} by {by} ({scores}).",
    }[gain.kind]


def _headline(verdict: Verdict, found: Findings) -> str:
    chosen = name_of(verdict.recommended.result)
    if found.signal and found.signal.strength == "none":
        opening = f"By {verdict.metric.title}, no" if found.signal.by_other_metric else "No"
        return f"{opening} encoder clearly beats a constant guess. If you need one, use {chosen}."
    if found.choice and verdict.recommended is verdict.plain_choice:
        if found.choice.kind == "all_tied":
            return f"Use {chosen}: the choice of encoder does not matter here."
        if found.choice.kind == "all_near":
            return f"Use {chosen}: the choice of encoder hardly matters here."
    return f"Use {chosen}."


def _reason(verdict: Verdict, found: Findings) -> str:
    chosen, metric = verdict.recommended, verdict.metric
    logged = " and a log target" if verdict.comparison.settings.model.log_target else ""
    sentences = [
        f"With {_model(verdict.comparison)}{logged} it scores {metric.title} {metric.format(chosen.score)}.",
        _why(verdict, found),
    ]
    if found.signal and found.signal.strength == "unproven":
        sentences.append(_over_a_guess(verdict, found.signal))
    if found.signal and (second := found.signal.by_other_metric):
        sentences.append(f"By another metric, {name_of(second.rival)} does beat a guess: {_both_scores(second)}.")
    return " ".join(sentences)


def _over_a_guess(verdict: Verdict, signal: Gain) -> str:
    """Of the recommendation, unless only the leader has such a lead."""
    constant = verdict.place(CONSTANT)
    own = Gain(verdict.contrast(constant, verdict.recommended)) if constant else None
    if own and own.kind == "unproven":
        return describe_gain(own, verdict.comparison, "it", "guessing")
    return describe_gain(signal, verdict.comparison, base="guessing")


def _why(verdict: Verdict, found: Findings) -> str:
    chosen, plain, metric = verdict.recommended, verdict.plain_choice, verdict.metric
    if len(verdict.places) == 1:
        return "It is the only encoder that was scored."
    if plain is None:
        return "It is the simplest of the mixes that are tied for the lead."
    if chosen is not plain:
        if verdict.contrast(plain, chosen).standing == "behind":
            return f"That is clearly ahead of {plain.result.title}, at {metric.format(plain.score)}."
        return (
            f"Its lead over {plain.result.title}, at {metric.format(plain.score)}, is uncertain, "
            "but too large to give up for simplicity."
        )
    if chosen.result.title in (PLAIN_NUMBERS, PLAIN_COLUMNS):
        return "No column is categorical, and no mix is clearly ahead."
    if chosen.result.id == "one_hot":
        return "It is the standard choice, and no other encoding is clearly better."
    rank = (
        "the best plain encoder" if chosen is verdict.plain[0] else "the simplest plain encoder that is near the best"
    )
    over_one_hot = f" {describe_gain(found.over_one_hot, verdict.comparison, 'it')}" if found.over_one_hot else ""
    return f"It is {rank}.{over_one_hot}"


def _answers(verdict: Verdict, found: Findings) -> dict[str, str]:
    comparison = verdict.comparison
    about_encoders = [_describe_choice(verdict, found.choice)] if found.choice else []
    if found.categories:
        about_encoders.append(_describe_categories(found.categories))
    if found.no_encoder:
        about_encoders.append(describe_gain(found.no_encoder, comparison))
    about_mixes = [describe_gain(gain, comparison) for gain in found.mixes]
    if found.mixes and all(gain.kind in ("same", "loss") for gain in found.mixes):
        about_mixes.insert(0, "Next to nothing.")
    about_models = []
    if gain := found.other_model:
        opening = {"clear": "Yes.", "unproven": "Perhaps."}.get(gain.kind, "No sign of it.")
        about_models.append(f"{opening} {describe_gain(gain, comparison)}")
    for name, sentences in ((BEST_MIX, about_mixes), (NATIVE_BOOSTING, about_models)):
        if why := found.absent.get(name):
            sentences.append(f"{capitalised(_IN_A_SENTENCE[name])} {_ABSENCES[why]}.")
    answers = {
        ENCODER_QUESTION if found.choice else "Do the categorical columns matter?": about_encoders,
        GAIN_QUESTION: about_mixes,
        MODEL_QUESTION: about_models,
    }
    return {question: " ".join(sentences) for question, sentences in answers.items() if sentences}


def _describe_choice(verdict: Verdict, choice: Choice) -> str:
    metric, last = verdict.metric, choice.others[-1]
    everyone = f"{'Both' if len(choice.others) == 1 else f'All {len(choice.others) + 1}'} plain encoders"
    low, high = map(metric.format, sorted([last.score, last.rival_score]))
    spread = f"of {high}" if low == high else f"from {low} to {high}"
    if choice.kind == "matters":
        names, one = listing((each.result.title for each in choice.behind), 4), len(choice.behind) == 1
        by = f"by {'' if one else 'up to '}{choice.behind[-1].gap_text}"
        return f"Yes. {names} {'falls' if one else 'fall'} behind {last.rival.title}, the best plain encoder, {by}."
    if choice.kind == "all_tied":
        return f"No. {everyone} are tied."
    if choice.kind == "all_near":
        return f"Hardly. {everyone} are tied, with scores {spread}."
    return f"Perhaps. The plain encoders have scores {spread}, but {_doubt(verdict.comparison)}."


def _describe_categories(gain: Gain) -> str:
    contrast, second = gain.contrast, gain.by_other_metric
    by = contrast.gap_text
    scores = f"{_both_scores(contrast)} without them"
    if second:
        helps = f"The categorical columns help ({_both_scores(second)} without them)"
        return f"{helps}, though not clearly by the deciding metric ({_both_scores(contrast)})."
    return {
        "clear": f"The categorical columns add {by} ({scores}).",
        "unproven": f"The categorical columns seem to add {by} ({scores}); that is unproven.",
        "same": f"The categorical columns add next to nothing ({scores}).",
        "loss": f"Under {name_of(contrast.rival)}, the categorical columns cost {by} ({scores}).",
    }[gain.kind]


def _groups(verdict: Verdict) -> dict[str, str]:
    """Return the encoders that the chart of gaps draws, by their standing."""
    best, *others = verdict.rivals
    members: dict[str, list[str]] = {"Tied": [], "Unclear": [], "Behind": []}
    for place in others:
        standing, title = standing_of(verdict, place), place.result.title
        members[standing].append(
            title if standing == "Tied" else f"{title} (by {verdict.contrast(place, best).gap_text})"
        )
    groups = {standing: f"{listing(titles, 7)}." for standing, titles in members.items() if titles}
    first = {standing_of(verdict, best): f"{best.result.title}, at {verdict.metric.format(best.score)}."}
    return first | groups if groups else {}


def _remarks(verdict: Verdict, found: Findings) -> list[str]:
    chosen, remarks = verdict.recommended, []
    if chosen is verdict.plain_choice:
        lead = Gain(verdict.contrast(chosen, verdict.plain[0]))
        if lead.kind == "unproven":
            remarks.append(f"{describe_gain(lead, verdict.comparison)} More rows may settle it.")
    if narrower := found.narrower:
        remarks.append(
            f"{capitalised(name_of(narrower))} does about as well with {counted(narrower.width, 'column')} "
            f"instead of {chosen.result.width:,}."
        )
    if unstable := found.unstable:
        first, one = unstable[0], len(unstable) == 1
        worst = verdict.metric.format(first.spread[0 if verdict.metric.higher_is_better else 1])
        remarks.append(
            f"{listing((each.result.title for each in unstable), 4)} {'is' if one else 'are'} unstable: in its worst "
            f"{_unit(verdict.comparison)}, {'it' if one else first.result.title} scores {worst}."
        )
    if lacking := found.undefined_folds:
        folds = counted(len(verdict.comparison.fold_labels), _unit(verdict.comparison))
        remarks.append(
            f"{len(lacking)} of {folds} had no score and did not count, "
            f"because their test rows share one target value: {listing(map(quote, lacking), 4)}."
        )
    if found.lopsided:
        commonest, share = found.lopsided
        remedy = " Judge by ROC AUC or average precision." if verdict.metric.id == "accuracy" else ""
        remarks.append(
            f"Accuracy says little here: always guessing {quote(commonest)} is right for {share:.1%} of rows.{remedy}"
        )
    if unused := verdict.comparison.unused:
        remarks.append(_describe_unused(unused))
    return remarks


def _describe_unused(reasons: dict[str, str]) -> str:
    by_reason: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        by_reason.setdefault(reason, []).append(name)
    listed = (f"{quoted(names, len(names))} ({why[0].lower()}{why[1:-1]})" for why, names in by_reason.items())
    return f"No model saw {'; '.join(listed)}."


def describe_intervals(verdict: Verdict) -> str:
    if verdict.evidence.cautious:
        unproven = f"By {verdict.metric.title}, no lead over a guess is proven"
        return f"{unproven}, so the intervals are cautious: 99%, for all pairs."
    return "Each end of an interval is a 95% bound that allows for the leader being picked afterwards."


def _method(verdict: Verdict) -> str:
    margin = f"Gaps under {amount(verdict.margin)} count as no difference."
    if len(verdict.places) == 1:
        return margin
    return f"{len(verdict.places)} encoders compared. {describe_intervals(verdict)} {margin}"


def _caveats(verdict: Verdict, found: Findings) -> list[str]:
    comparison, metric = verdict.comparison, verdict.metric
    caveats = [f"The verdict holds for {_model(comparison)} on this table; another model may prefer another encoder."]
    if comparison.task == "binary" and metric.id in _THRESHOLD_METRICS:
        caveats.append(f"A row is called positive when its chance is above {verdict.threshold:g}.")
    if len(comparison.fold_labels) == 1:
        caveats.append(
            "One split was used. Its intervals come from resampling the test rows, and "
            "miss the luck of the training rows."
        )
    elif comparison.forward_in_time:
        caveats.append(
            "The intervals treat the test periods as interchangeable. If things drift, go by the latest periods."
        )
    if found.rarest_class_rows is not None:
        caveats.append(f"The rarest class has only {counted(found.rarest_class_rows, 'row')}, so the scores are noisy.")
    elif found.few_rows:
        caveats.append(f"There are only {comparison.rows} rows, so the scores are noisy.")
    if stopped := [result.title for result in comparison.results if result.status == "stopped"]:
        caveats.append(f"The run was stopped before {listing(stopped)} had finished.")
    for status in ("skipped", "failed"):
        if titles := [each.title for each in comparison.results if each.status == status]:
            caveats.append(f"{status.capitalize()}: {listing(titles)}.")
    return [*caveats, *map(str, comparison.notes)]


def describe_across(found: Across) -> str:
    contrast = found.gain.contrast
    best, own = f"{contrast.rival.title} with {found.best}", f"{contrast.result.title} with {found.own}"
    if contrast.result is contrast.rival:
        return f"{own} has the best score of all ({contrast.metric.title} {contrast.metric.format(contrast.score)})."
    if found.gain.kind == "same":
        return f"Nothing here beats {own} by enough to matter: the best score is {_both_scores(contrast)}."
    return f"{best} has the best score of all. {describe_gain(found.gain, found.comparison, 'it', own)}"


def rung_title(rung: Rung) -> str:
    title = rung.place.result.title if rung.place else ""
    named = {"guess": "A guess", "numbers": "No categories", "best_mix": "Best mix", "boosting": "Boosting, no encoder"}
    return f"Best plain: {title}" if rung.step == "best_plain" else named.get(rung.step, title)


def describe_suited(suited: Suited) -> str:
    columns, one = quoted(suited.columns, 3), len(suited.columns) == 1
    if not suited.columns:
        return {
            "string": "String similarity is left out: no nominal column has names with shared words.",
            "thermometer": "Thermometer is left out: no ordinal column has three levels or more.",
            "hashing": f"Hashing is left out: no column has more than {MANY_LEVELS} levels.",
        }[suited.encoder]
    return {
        "string": f"String similarity is in: {columns} {'has' if one else 'have'} names with shared words.",
        "thermometer": f"Thermometer is in: {columns} {'is' if one else 'are'} ordinal.",
        "hashing": f"Hashing is in: {columns} {'has' if one else 'have'} more than {MANY_LEVELS} levels.",
    }[suited.encoder]
