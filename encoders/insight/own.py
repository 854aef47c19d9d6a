"""A caller's own encoders, and their own names for ours, as candidates."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from encoders.messages import InputError, quote
from encoders.methods.codebook import Candidate, Encoding
from encoders.methods.own import fit_transformer
from encoders.methods.training import Training
from encoders.methods.words import common_words


def named_encoders(chosen: Any) -> tuple[tuple[str, ...], dict[str, Any]]:
    """The names to compare, and what each that is not ours stands for. A bare transformer goes by its class."""
    if isinstance(chosen, Mapping):
        pairs = [(str(name), encoder) for name, encoder in chosen.items()]
    else:
        is_one = isinstance(chosen, str) or hasattr(chosen, "fit") or not isinstance(chosen, Iterable)
        pairs = [
            (str(each) if isinstance(each, str) else type(each).__name__, each)
            for each in ([chosen] if is_one else chosen)
        ]
    own: dict[str, Any] = {}
    for name, encoder in pairs:
        if name in own:
            raise InputError(f"Two encoders are called {quote(name)}. Pass a dict that gives each a name.")
        if not (isinstance(encoder, str) and encoder == name):
            own[name] = encoder
    return tuple(name for name, _ in pairs), own


def own_candidate(name: str, transformer: Any) -> Candidate:
    return Candidate(name, name, "own", partial(_encoding, transformer), slow=True, uses_target=True)


def _encoding(transformer: Any, training: Training) -> Encoding:
    return Encoding(common_words(training), transformed=fit_transformer(training, transformer))
