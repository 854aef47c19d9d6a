"""The JSON that the commands print. Outside scripts rely on these names: add to them, never rename."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

import numpy as np
import pandas as pd

from encoders.api.analysis import Analysis
from encoders.doubts import Doubt, routine_notes
from encoders.experiment.comparison import Problem, Result
from encoders.experiment.metrics import metrics_for
from encoders.insight import decisions, details
from encoders.insight.advice import Advice
from encoders.insight.alternatives import Change, ColumnEncoders
from encoders.insight.contrast import Contrast
from encoders.insight.findings import Findings, Gain
from encoders.insight.importance import Importance
from encoders.insight.ladder import Rung, ladder
from encoders.insight.profiles import Profile
from encoders.insight.verdict import Verdict
from encoders.lab.lab import Lab
from encoders.present import tables
from encoders.present.plain_words import describe_column_advice
from encoders.present.wording import describe_suited

Record = dict[str, Any]


def plain(value: Any) -> Any:
    """Built-in types only, and `null` for what JSON cannot spell."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _doubt(doubt: Doubt) -> Record:
    return {
        "kind": doubt.kind.name.lower(),
        "columns": doubt.columns,
        "key": doubt.key,
        "question": doubt.question,
        "evidence": doubt.evidence,
        "assumed": doubt.assumed.label,
        "others": list(map(asdict, doubt.others)),
    }


def inspection(lab: Lab) -> Record:
    tagged, table, tags = lab.tagged, lab.tagged.table, lab.tagged.tags
    columns = []
    for column in table:
        role = tags.roles[column.name]
        categorical = role in ("nominal", "ordinal")
        columns.append(
            {
                "name": column.name,
                "role": role,
                "levels": len(column.levels.names) if categorical else column.distinct,
                "missing": column.levels.counts[-1] if categorical else column.missing,
                "unsure": column.name in tagged.unsure,
                "reason": tagged.reasons[column.name],
                "order": tags.orders.get(column.name),
            }
        )
    about = {
        "target": tags.target,
        "task": tags.task,
        "positive": tags.positive,
        "reading": asdict(table.options),
    }
    return {
        "rows": table.rows,
        **about,
        "columns": columns,
        "doubts": list(map(_doubt, lab.doubts())),
        "notes": list(map(str, routine_notes(lab.notes))),
    }


def importance(ranked: Importance) -> list[Record]:
    return [
        {
            "name": column.name,
            "loss": column.loss,
            "interval": column.interval,
            "matters": column.matters,
            "together": column.together,
            **(asdict(column.profile) if column.profile else dict.fromkeys(each.name for each in fields(Profile))),
        }
        for column in ranked.columns
    ]


def advice(
    ranked: Importance, encoders: Mapping[str, ColumnEncoders], columns: Sequence[Advice], rule_gap: Change | Problem
) -> Record:
    """`importance` is our advice, and `columns` is the published rule's."""

    def suited(found: ColumnEncoders | None) -> Record:
        return {
            "encoder": found and found.best,
            "reason": describe_column_advice(found, ranked.task) if found else "",
            "tried": {name: change.gain for name, change in found.tried.items()} if found else {},
        }

    def record(each: Advice) -> Record:
        tested, rule = each.association, each.recommendation
        return {
            "name": each.column,
            "encoder": rule.encoder,
            "p_value": tested.range.p_value,
            "weighted_p_value": tested.weighted.p_value,
            "adjusted_p_value": tested.adjusted_p_value,
            "p_value_is_a_bound": tested.weighted.at_floor,
            "related": tested.related,
            "shuffles": len(tested.range.shuffled),
            "reason": rule.reason,
            "path": [asdict(step) for step in rule.path],
            "level_means": tested.level_means if len(tested.level_means) <= 100 else None,
        }

    return {
        "recommended": ranked.result.id,
        "metric": ranked.metric.id,
        "score": ranked.score,
        "importance": [each | suited(encoders.get(each["name"])) for each in importance(ranked)],
        "columns": [record(each) for each in columns],
        "rule_gain": None if isinstance(rule_gap, Problem) else rule_gap.gain,
    }


def _costs(verdict: Verdict) -> Record | None:
    """Return the mean cost of a held-out row's errors at a few thresholds, if costs were given."""
    worth = decisions.worth(verdict, verdict.recommended.result)
    if worth is None or verdict.judging.costs is None:
        return None
    acted, successes = worth.curve["acted"], worth.curve["successes"]
    cost = worth.costs * (acted - successes) + (worth.earns - worth.costs) * (successes.max() - successes)
    at_threshold, cost = cost[worth.chosen], cost.set_axis(worth.curve["thresholds"])
    return {
        **dict(zip(("false_alarm", "miss"), verdict.judging.costs, strict=True)),
        "threshold": worth.threshold,
        "at_threshold": at_threshold,
        "at_half": cost[0.5],
        "without_model": min(cost[0], cost[1]),
        "cheaper": (cost.idxmin(), cost.min()) if cost.min() < 0.9 * at_threshold else None,
    }


def comparison(analysis: Analysis, with_details: bool) -> Record:
    found = analysis.comparison
    verdict = analysis.verdict if found.contenders else None
    ranked = [place.result for place in verdict.places] if verdict else []
    results = [*ranked, *(result for result in found.results if result not in ranked)]
    records = [_result(result, verdict, with_details) for result in results]
    return {
        "task": found.task,
        "rows": found.rows,
        "target": found.target,
        "split": found.split,
        "unused": list(found.unused),
        "metric": verdict and verdict.metric.id,
        "margin": verdict and verdict.margin,
        "recommended": verdict and analysis.recommended,
        "verdict": verdict and asdict(analysis.summary),
        "findings": verdict and _findings(analysis.findings),
        "ladder": verdict and [_rung(rung) for rung in ladder(verdict)],
        "performance": verdict and asdict(decisions.performance(verdict)),
        "threshold": analysis.recipe.judging.threshold if found.task == "binary" else None,
        "costs": verdict and _costs(verdict),
        "suited": [asdict(each) | {"reason": describe_suited(each)} for each in analysis.suited],
        "seconds": found.seconds,
        "results": [record for record in records if record["family"] != "baseline"],
        "baselines": [record for record in records if record["family"] == "baseline"],
        "doubts": list(map(_doubt, analysis.doubts)),
        "notes": [str(each) for each in analysis.notes],
    }


def across(varied: Mapping[str, Analysis], own: Analysis) -> Record:
    if not varied:
        return {}
    found = own.against(varied)
    best = {"under": found.best, "encoder": varied[found.best].verdict.leader.result.id, "over": own.recommended}
    return {
        "across": {title: comparison(each, with_details=False) for title, each in varied.items()},
        "best_across": gain(found.gain) | best,
    }


def _contrast(contrast: Contrast) -> Record:
    return {
        "encoder": contrast.rival.id,
        "over": contrast.result.id,
        "metric": contrast.metric.id,
        "gain": contrast.gap,
        "interval": [contrast.low, contrast.high],
    }


def gain(found: Gain) -> Record:
    second = found.by_other_metric
    return {"kind": found.kind, **_contrast(found.contrast), "by_other_metric": second and _contrast(second)}


def _findings(found: Findings) -> Record:
    choice = found.choice
    return {
        "signal": found.signal and gain(found.signal) | {"strength": found.signal.strength},
        "choice": choice and {"kind": choice.kind, "behind": [each.result.id for each in choice.behind]},
        "categories": found.categories and gain(found.categories),
        "mixes": [gain(each) for each in found.mixes],
        "other_model": found.other_model and gain(found.other_model),
        "absent": found.absent,
        "unstable": [place.result.id for place in found.unstable],
        "folds_without_a_score": found.undefined_folds,
    }


def _rung(rung: Rung) -> Record:
    return {
        "step": rung.step,
        "encoder": rung.place and rung.place.result.id,
        "score": rung.place and rung.place.score,
        "gain": rung.gain,
        "recommended": rung.recommended,
    }


def _result(result: Result, verdict: Verdict | None, with_details: bool) -> Record:
    record: Record = {
        "encoder": result.id,
        "family": result.family,
        "status": result.status,
        "reason": result.reason,
    }
    place = verdict and verdict.place(result.id)
    if not verdict or not place:
        return record | {"width": None, "standing": None, "scores": {}, "train_scores": {}}
    metrics, threshold = metrics_for(verdict.comparison.task), verdict.threshold
    sides: dict[str, Any] = {"scores": "test", "train_scores": "train"} | (
        {"network_scores": "network"} if result.fits[0].network else {}
    )
    record |= {
        "width": result.width,
        "standing": place.standing,
        "gap": place.gap,
        "interval": [place.low, place.high],
        **{
            name: {metric.id: result.score(metric.id, threshold, side) for metric in metrics}
            for name, side in sides.items()
        },
        "fold_scores": result.fold_scores(verdict.metric.id, threshold),
        "seconds": result.seconds,
        "notes": result.notes,
    }
    if result.fits[0].choices:
        record["choices"] = (
            tables.choices_table(result).set_axis(["column", "choice", "share", "otherwise"], axis=1).to_dict("records")
        )
    if with_details:
        record["unseen"] = details.unseen_shares(result)
        record["effects"] = {name: asdict(effects) for name, effects in result.fits[0].effects.items()}
        if classes := verdict.comparison.classes:
            record["confusion"] = details.confusion(verdict, result)
            shown = classes[1:] if verdict.comparison.task == "binary" else classes
            curves: dict[str, Callable[[Result, int], pd.DataFrame]] = {
                "curves": details.curves,
                "gains": decisions.gains,
                "calibration": decisions.calibration,
            }
            for kind, points in curves.items():
                record[kind] = {name: points(result, index).to_dict("list") for index, name in enumerate(shown)}
        else:
            record["actual_and_predicted"] = result.fits[0].examples
    return record
