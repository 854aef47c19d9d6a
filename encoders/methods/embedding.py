"""Find, fetch and run a pretrained sentence model. Only `download_language_model` touches the network."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from encoders.arrays import Floats
from encoders.messages import InputError, NotApplicable, quote, quoted
from encoders.methods.training import POOLED
from encoders.options import checked
from encoders.table.dataset import Feature

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
OFFERED = "ENCODER_LAB_LANGUAGE_MODELS"  # where it is set, only these models and the default may be named
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")  # the first found
_TOKENIZER = "tokenizer.json"
_MOST_TOKENS = 128
NAMES_PER_BATCH = 250  # about half a second


class NotDownloaded(NotApplicable):
    def __init__(self, message: str, option: str | None = "allow_download") -> None:
        super().__init__(message, option)


def offered_models() -> tuple[str, ...] | None:
    """Return the models that a dashboard's visitors may choose from, or None where any may be named."""
    if OFFERED not in os.environ:
        return None
    return tuple(dict.fromkeys([DEFAULT_MODEL, *filter(None, map(str.strip, os.environ[OFFERED].split(",")))]))


def require_offered(model: str) -> None:
    offered = offered_models()
    if offered is not None and model not in offered:
        raise NotApplicable(
            f"This server offers the language model {quoted(offered)}, and not {quote(model)}. "
            "Whoever starts the server can add others."
        )


def download_size(model: str) -> str:
    return "23 MB, once" if model == DEFAULT_MODEL else "once"


def obstacle(model: str) -> NotApplicable | None:
    """Return why this model cannot be used now, if so."""
    try:
        _files(model)
    except NotApplicable as reason:
        return reason
    return None


def _files(model: str) -> tuple[Path, Path]:
    """Return the weights and the tokenizer, from a folder or from an earlier download."""
    require_offered(model)  # before anything on the disk is looked at
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise NotApplicable(
            'Language models need an optional extra. In a copy of Encoder Lab, run: pip install ".[language]"'
        )
    is_folder = os.path.isdir(os.path.expanduser(model))
    for folder in [Path(os.path.expanduser(model))] if is_folder else _snapshots(model):
        weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
        if weights and (folder / _TOKENIZER).is_file():
            return weights, folder / _TOKENIZER
    if is_folder:
        raise NotApplicable(f"The folder {quote(model)} must hold {_TOKENIZER}, and model.onnx or onnx/model.onnx.")
    raise NotDownloaded(
        f"The language model {quote(model)} is not on this machine. "
        f"Name a folder that holds it, or allow its download from Hugging Face ({download_size(model)})."
    )


def _hub() -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub.constants
    import huggingface_hub.errors
    import huggingface_hub.utils

    # The variable comes too late if the caller imported the hub first.
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    return huggingface_hub


def _snapshots(model: str) -> list[Path]:
    """Return the model's revisions in the hub's cache, the first fetched first, so that no update replaces it."""
    hub = _hub()
    try:
        hub.utils.validate_repo_id(model)
    except hub.errors.HFValidationError as error:
        raise NotApplicable(f"{quote(model)} is neither a folder nor the name of a model on Hugging Face.") from error
    cache = Path(hub.constants.HF_HUB_CACHE, "--".join(["models", *model.split("/")]))
    tokenizers = sorted(cache.glob(f"snapshots/*/{_TOKENIZER}"), key=lambda file: file.lstat().st_mtime)
    return [file.parent for file in tokenizers]


def download_language_model(model: str = DEFAULT_MODEL) -> None:
    """Fetch a model for the `language_model` encoder from Hugging Face, unless it is on this machine already.

    Calling this is the agreement to download. The request names the model's files, and holds nothing of any table.

    Parameters
    ----------
    model : str, default="Xenova/all-MiniLM-L6-v2"
        A sentence model on the hub that has ONNX weights and a `tokenizer.json`. The default takes 23 MB.
    """
    model = checked("model", model, str)
    reason = obstacle(model)
    if reason is None:
        return
    if not isinstance(reason, NotDownloaded):
        raise reason
    hub = _hub()
    try:
        hub.hf_hub_download(model, _TOKENIZER)
        for name in _WEIGHTS:
            try:
                hub.hf_hub_download(model, name)
                return
            except hub.errors.RemoteEntryNotFoundError:
                continue  # models keep their weights under different names
    except (OSError, hub.errors.HTTPError) as error:
        raise InputError(
            f"{quote(model)} could not be downloaded from Hugging Face ({type(error).__name__}). "
            "Check the name and the connection, or name a folder that holds the model."
        ) from error
    raise InputError(f"{quote(model)} has no ONNX weights. Choose a model that has the file onnx/model.onnx.")


@dataclass(frozen=True, eq=False)
class SentenceModel:
    name: str
    digest: str  # of the weights and then of the tokenizer, so that a saved model notices other ones
    tokenizer: Any
    session: Any

    def embed(self, names: Sequence[str]) -> Floats:
        """Return the mean of each name's token vectors, at length 1.

        Names go in one by one. A quantised model scales its numbers per batch, so in a batch a name's vector
        would depend on the other names, those of held-out rows included.
        """
        vectors = np.array([self.token_vectors(name).mean(axis=0) for name in names])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def token_vectors(self, name: str) -> Floats:
        ids = np.array([self.tokenizer.encode(name).ids], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self.session.run(None, {each.name: given[each.name] for each in self.session.get_inputs()})[0][0]


def load_model(model: str) -> SentenceModel:
    return _load(model, *_files(model))


@lru_cache(maxsize=1)
def _load(name: str, weights: Path, tokenizer_file: Path) -> SentenceModel:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reports to its makers unless this is set before it starts
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a name is too short to share out
    try:
        tokenizer = Tokenizer.from_file(tokenizer_file)
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
        session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        digest = "".join(hashlib.sha256(file.read_bytes()).hexdigest() for file in (weights, tokenizer_file))
        model = SentenceModel(name, digest, tokenizer.compile(), session)
        model.embed(["trial"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise NotApplicable(
            f"{quote(name)} is damaged, or is no model that gives a vector for each token ({type(error).__name__}). "
            "Get it again, or choose another."
        ) from error
    return model


@dataclass(frozen=True, eq=False)
class NameVectors:
    """The vectors of a table's level names. They depend on no row, so they serve every fold."""

    digest: str
    row_of: dict[str, int]
    table: Floats

    def of(self, names: Sequence[str]) -> Floats:
        return self.table[[self.row_of[name] for name in names]].astype(float)


def batches_to_embed(features: Sequence[Feature], model: str) -> list[list[str]]:
    """Return the distinct names of the columns that have no vectors yet, in short lists."""
    waiting = [feature for feature in features if (NameVectors, model) not in feature.memo]
    names = list(dict.fromkeys(name for feature in waiting for name in (*feature.labels, POOLED)))
    return [names[start : start + NAMES_PER_BATCH] for start in range(0, len(names), NAMES_PER_BATCH)]


def embed_batch(names: Sequence[str], model: str) -> NameVectors:
    loaded = load_model(model)
    row_of = {name: row for row, name in enumerate(names)}
    return NameVectors(loaded.digest, row_of, loaded.embed(names).astype(np.float32))


def keep_vectors(features: Sequence[Feature], model: str, batches: Sequence[NameVectors]) -> None:
    """Keep the vectors with the columns, so that they travel to the workers with the table."""
    if batches:
        names = (name for batch in batches for name in batch.row_of)
        row_of = {name: row for row, name in enumerate(names)}
        whole = NameVectors(batches[0].digest, row_of, np.vstack([batch.table for batch in batches]))
        for feature in features:
            feature.memo.setdefault((NameVectors, model), whole)


def embed_columns(features: Sequence[Feature], model: str, report: Callable[[float], None] = lambda _: None) -> None:
    batches, done = batches_to_embed(features, model), []
    for names in batches:
        done.append(embed_batch(names, model))
        report(len(done) / len(batches))
    keep_vectors(features, model, done)


def name_vectors(feature: Feature, model: str) -> NameVectors:
    embed_columns([feature], model)
    return feature.memo[NameVectors, model]
