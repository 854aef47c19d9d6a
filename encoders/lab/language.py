"""Get the language model ready before a table's work is shared out, so that no fold or worker embeds a name again."""

from collections.abc import Callable, Iterable

from encoders.experiment.points import Points
from encoders.experiment.settings import Settings
from encoders.insight.candidates import SIGNIFICANT
from encoders.insight.default_set import BEST_MIX, DEFAULT, names_for
from encoders.messages import NotApplicable
from encoders.methods.catalogue import expand
from encoders.methods.embedding import download_language_model, embed_columns, obstacle
from encoders.methods.meaning import DEFAULT_WIDTH, LANGUAGE_MODEL, chosen_model, holds_words
from encoders.methods.mix import MOST_CODEBOOK_CELLS
from encoders.methods.names import Meanings
from encoders.table.dataset import Dataset, Feature


def is_asked_for(settings: Settings, encoders: Iterable[str]) -> bool:
    """Return whether any of these encoders or mixes may need the language model."""
    names = {name.removeprefix(SIGNIFICANT) for name in expand(encoders)}
    in_my_mix = "my_mix" in names and LANGUAGE_MODEL.id in settings.mix.values()
    in_best_mix = settings.use_language_model and bool({BEST_MIX, DEFAULT} & names)
    return LANGUAGE_MODEL.id in names or in_my_mix or in_best_mix


def lacks_model(settings: Settings) -> bool:
    """A comparison for which this is true now is worth repeating once it is not."""
    return is_asked_for(settings, settings.encoders) and bool(obstacle(chosen_model(settings.parameters)))


def columns_to_embed(dataset: Dataset, settings: Settings, encoders: Iterable[str]) -> list[Feature]:
    names = {name.removeprefix(SIGNIFICANT) for name in names_for(dataset, tuple(encoders))}
    if LANGUAGE_MODEL.id in names and (every := within_memory(list(dataset.features))):
        return every
    return within_memory(
        [
            feature
            for feature in (*dataset.features, *dataset.texts)
            if ("my_mix" in names and settings.mix.get(feature.name) == LANGUAGE_MODEL.id)
            or (BEST_MIX in names and settings.use_language_model and holds_words(feature))
        ]
    )


def within_memory(columns: list[Feature]) -> list[Feature]:
    """All of them, or none if the encoder is going to be skipped for their size."""
    return columns if sum(len(each.levels) for each in columns) * DEFAULT_WIDTH <= MOST_CODEBOOK_CELLS else []


def read_names(
    dataset: Dataset,
    settings: Settings,
    encoders: Iterable[str],
    *,
    allow_download: bool = False,
    report: Callable[[float], None] = lambda _: None,
) -> NotApplicable | None:
    """Embed the names that these encoders will need. Returns why an encoder that was asked for will be skipped."""
    encoders, model = tuple(encoders), chosen_model(settings.parameters)
    if not is_asked_for(settings, encoders):
        return None
    try:
        if allow_download:
            download_language_model(model)
        embed_columns(columns_to_embed(dataset, settings, encoders), model, report)
    except NotApplicable as reason:  # the other encoders go on
        return reason
    return None


def download_for(points: Points) -> None:
    """A saved model needs its language model only for names that it has not met."""
    for reader in (each.reader for table in points.tables for each in table.names):
        if isinstance(reader, Meanings):
            download_language_model(reader.model)
