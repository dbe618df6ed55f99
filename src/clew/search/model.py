"""Which model gives words their meaning, and getting it. Only `fetch` uses the network."""

import os
import re
import zlib
from contextlib import suppress

from clew import files, settings
from clew.errors import ClewError

DEFAULT = "sentence-transformers/all-MiniLM-L6-v2"
OFF = "off"
WEIGHTS, TOKENIZER, TABLE = "model.safetensors", "tokenizer.json", "table.npy"
# Model2Vec's own layout, the one it has under sentence-transformers, and a BERT's.
_TABLE_NAMES = ("embeddings", "embedding.weight", "embeddings.word_embeddings.weight")
# The few directions in which tokens differ most tell how frequent a token is, not what it means.
_COMMON_DIRECTIONS = 3


def chosen() -> str:
    return settings.get("search", "model", default=DEFAULT) or OFF


def folder(name: str) -> str:
    """Where clew's compact copy is kept. A folder's copy is named after its files, and so follows them."""
    identity = name
    if source := _local(name):
        with suppress(OSError):
            identity = f"{source} {os.stat(os.path.join(source, WEIGHTS)).st_mtime_ns}"
    label = re.sub(r"[^\w.-]", "-", os.path.basename(name.rstrip("/")))[:60]
    return os.path.join(settings.cache_dir(), "models", f"{label}-{zlib.crc32(os.fsencode(identity)):08x}")


def ready() -> str:
    """The folder of the chosen model, or "" if it is off or not fetched."""
    name = chosen()
    return folder(name) if name != OFF and os.path.isfile(os.path.join(folder(name), TABLE)) else ""


def edition(copy: str) -> str:
    """What tells this model's vectors from any other's."""
    return f"{os.path.basename(copy)} {os.stat(os.path.join(copy, TABLE)).st_mtime_ns}"


def fetch(name: str) -> None:
    import tempfile

    target = folder(name)
    if source := _local(name):
        _compact(os.path.join(source, WEIGHTS), os.path.join(source, TOKENIZER), target)
        return
    os.makedirs(os.path.dirname(target), exist_ok=True)
    # The download is eight times the size of what is kept. It stays only in a cache that the person has named.
    has_cache = os.environ.get("HF_HOME") or os.environ.get("HF_HUB_CACHE")
    with tempfile.TemporaryDirectory(dir=os.path.dirname(target)) as scratch:
        tokenizer, weights = (
            _download(name, file, None if has_cache else scratch) for file in (TOKENIZER, WEIGHTS)
        )
        _compact(weights, tokenizer, target)


def _local(name: str) -> str:
    """A relative path is taken from the folder of the settings, never from a repository."""
    path = os.path.normpath(os.path.join(settings.config_dir(), os.path.expanduser(name)))
    return path if name.startswith(("/", "~", ".")) or os.path.isdir(path) else ""


def _download(name: str, file: str, cache: str | None) -> str:
    import huggingface_hub as hub

    try:
        if isinstance(cached := hub.try_to_load_from_cache(name, file), str):
            return cached
        # With no network this fails at once, where a download would try again for half a minute.
        hub.get_hf_file_metadata(hub.hf_hub_url(name, file))
        return hub.hf_hub_download(name, file, cache_dir=cache)
    except Exception as error:  # the hub's client lets its transports' own errors through
        cause = "HF_HUB_OFFLINE is set" if hub.constants.HF_HUB_OFFLINE else type(error).__name__
        raise ClewError(f"{name} could not be fetched from huggingface.co ({cause})") from None


def _compact(weights: str, tokenizer: str, target: str) -> None:
    """Keep one row of bytes for each token, centred, and nothing for stop words and punctuation."""
    import io
    from string import punctuation

    import numpy as np
    from model2vec_rs import Tokenizer
    from safetensors import SafetensorError, safe_open

    from clew.search.words import STOP_WORDS

    try:
        with open(tokenizer, encoding="utf-8") as file:
            description = file.read()
        silent, _ = Tokenizer.from_str(description).tokenize([*STOP_WORDS, *punctuation])
        with safe_open(weights, "np") as tensors:
            names = set(tensors.keys())
            table = tensors.get_tensor(next(name for name in _TABLE_NAMES if name in names)).astype(
                np.float32
            )
            table = table[tensors.get_tensor("mapping")] if "mapping" in names else table
            table -= table.mean(axis=0)
            common = np.linalg.eigh(table.T @ table).eigenvectors[:, -_COMMON_DIRECTIONS:]
            table -= table @ common @ common.T
            table *= tensors.get_tensor("weights")[:, None] if "weights" in names else 1
        table[silent] = 0
    except (OSError, ValueError, TypeError, IndexError, StopIteration, SafetensorError) as error:
        where = os.path.dirname(weights)
        raise ClewError(f"{where} holds no Model2Vec model ({str(error) or 'no token table'})") from None
    saved = io.BytesIO()
    np.save(
        saved,
        np.rint(table * (127 / np.quantile(np.abs(table).max(axis=1), 0.99))).clip(-127, 127).astype(np.int8),
    )
    files.write(os.path.join(target, TOKENIZER), description)
    files.write(os.path.join(target, TABLE), saved.getvalue())
