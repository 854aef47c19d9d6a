"""The mix for trees, networks and neighbours. They find curves and pairs by themselves, so only the encoders vary."""

from functools import partial

from encoders.experiment.settings import Settings
from encoders.methods.curves import FEW_LEVELS
from encoders.methods.meaning import LANGUAGE_MODEL, holds_words
from encoders.methods.mix import fit_column
from encoders.methods.training import Training, TrainingColumn
from encoders.methods.words import common_words
from encoders.search.additive import ONE_HOT, Step, searched_rows
from encoders.search.held_back import Codebooks, HeldBack
from encoders.search.levels import has_telling_names

ENCODERS = "encoders"
_SUITED, _WITH_NAMES, _WITH_MEANING = "suited", "with_names", "with_meaning"
_MEANING_COMPONENTS = 30  # as many as the string encoder has, since trees pay for every column


def encoder_steps(training: Training, settings: Settings) -> list[Step]:
    """Return the plan under which the model itself does best, or nothing if one-hot does as well as any."""
    held_back = HeldBack(searched_rows(training), settings)
    if not held_back.folds:
        return []
    distinct: dict[tuple[tuple[str, ...], ...], str] = {}
    for plan in (ONE_HOT, "ordinal", "target", _SUITED, _WITH_NAMES, _WITH_MEANING):
        distinct.setdefault(tuple(_encoders(plan, column, settings) for column in training.columns()), plan)
    if len(distinct) == 1:
        return []
    scores = {plan: held_back.score(partial(_codebooks, plan, settings)) for plan in distinct.values()}
    best = max(scores, key=scores.__getitem__)
    return [] if best == ONE_HOT else [Step(ENCODERS, tuple(_codebooks(best, settings, training)))]


def _encoders(plan: str, column: TrainingColumn, settings: Settings) -> tuple[str, ...]:
    if column.k <= 2:
        return (ONE_HOT,)  # any code splits two levels alike
    if plan not in (_SUITED, _WITH_NAMES, _WITH_MEANING):
        return (plan,)
    if column.feature.ranked:
        return ("ordinal",)
    if plan == _WITH_MEANING and settings.use_language_model and holds_words(column.feature):
        return ("m_estimate", "count", LANGUAGE_MODEL.id)
    if column.k <= FEW_LEVELS:
        return (ONE_HOT,)
    if plan == _WITH_NAMES and has_telling_names(column):
        return ("m_estimate", "count", "string")
    return ("m_estimate", "count", "ordinal")


def _codebooks(plan: str, settings: Settings, training: Training) -> Codebooks:
    books = list(common_words(training))
    for_meaning = {"components": _MEANING_COMPONENTS, **settings.parameters.get(LANGUAGE_MODEL.id, {})}
    parameters = settings.parameters | {LANGUAGE_MODEL.id: for_meaning}
    for column in training.columns():
        sources = (column.feature.name,)
        books += [fit_column(training, sources, encoder, parameters) for encoder in _encoders(plan, column, settings)]
    return books
