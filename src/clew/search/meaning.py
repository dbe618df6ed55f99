"""Likeness of meaning, by static vectors. Importing this is slow, so searches that can do without it do."""

import os

# Starting a pool of threads would take longer than all the arithmetic here.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from model2vec_rs import Tokenizer

from clew import database
from clew.database import Connection
from clew.search import model, store, words
from clew.search.scope import Source

Array = np.ndarray[Any, Any]

# A string that the tokenizer must spell out in shorter pieces than this is no word that the model knows.
_BYTES_PER_TOKEN = 3


class Model(NamedTuple):
    edition: str
    tokenizer: Tokenizer
    table: Array

    def vectors(self, texts: Sequence[str]) -> Array:
        """Of unit length. The library's StaticModel would do the same sums, but takes twice as long to load."""
        tokens, offsets = self.tokenizer.tokenize(list(map(words.without_humps, texts)))
        sums = np.empty((len(texts), self.table.shape[1]), np.float32)
        for row, (start, end) in enumerate(pairwise(offsets.tolist())):
            sums[row] = self.table[tokens[start:end]].sum(axis=0, dtype=np.int32)
        return np.asarray(sums / _lengths(sums)[:, None])

    def knows(self, text: str) -> bool:
        tokens = len(self.tokenizer.tokenize(text)[0])
        return tokens > 0 and (
            len(text.encode()) > _BYTES_PER_TOKEN * tokens or (tokens == 1 and text.isalpha())
        )


class Likeness(NamedTuple):
    cosine: float  # of the window and the query
    # For each word of the query, the cosine of the token that is most like it.
    in_passage: list[float]
    in_window: list[float]


def load(folder: str) -> Model:
    return _loaded(folder, model.edition(folder))


@lru_cache(maxsize=1)
def _loaded(folder: str, edition: str) -> Model:
    """A server keeps its model for as long as the file stays the same."""
    table = np.load(os.path.join(folder, model.TABLE), mmap_mode="r")
    with open(os.path.join(folder, model.TOKENIZER), encoding="utf-8") as file:
        return Model(edition, Tokenizer.from_str(file.read()), np.asarray(table))


def signs(db: Connection, loaded: Model, numbers: list[int]) -> dict[int, bytes]:
    """For each source, a bit for each dimension of each passage's vector. What is missing is made and kept."""
    held = store.vectors(db, loaded.edition, numbers)
    for number in numbers:
        if number not in held:
            with database.transaction(db):
                texts = [passage.text for passage in store.passages_of(db, number).values()]
                held[number] = _packed(loaded.vectors(texts)).tobytes() if texts else b""
                store.keep_vectors(db, loaded.edition, number, held[number])
    return held


def direction(loaded: Model, weights: dict[str, float]) -> Array:
    """The vector of a query, in which its rarer words weigh more."""
    summed = np.array(list(weights.values()), np.float32) @ loaded.vectors(list(weights))
    return np.asarray(summed / (np.linalg.norm(summed) or 1))


def nearest(
    db: Connection, loaded: Model, sources: dict[int, Source], vector: Array, count: int
) -> list[int]:
    """The ids of the passages whose signs agree most with the vector's, where it is furthest from zero."""
    held = signs(db, loaded, list(sources))
    wanted, strong = _packed(vector), _packed(np.abs(vector) - np.abs(vector).mean())
    width = wanted.nbytes
    blobs = [
        memoryview(held[number])[(source.ids.start - store.first_id(number)) * width :][
            : len(source.ids) * width
        ]
        for number, source in sources.items()
    ]
    columns = np.frombuffer(b"".join(blobs), np.uint64).reshape(-1, len(wanted)).T
    distances = np.zeros(columns.shape[1], np.int32)
    for column, bits, mask in zip(columns, wanted, strong, strict=True):
        differing = column ^ bits
        distances += np.bitwise_count(differing) + 2 * np.bitwise_count(differing & mask)
    best = np.argpartition(distances, count)[:count] if len(distances) > count else np.arange(len(distances))
    ends = np.cumsum([len(blob) // width for blob in blobs])
    offsets = np.array([source.ids.start for source in sources.values()]) - np.r_[0, ends[:-1]]
    ids: list[int] = (best + offsets[np.searchsorted(ends, best, "right")]).tolist()
    return ids


def compare(
    loaded: Model, texts: dict[int, str], centres: list[int], wanted: Sequence[str], vector: Array
) -> list[Likeness]:
    """How like the query the window around each centre is. `texts` holds the windows' passages, by id."""
    tokens, offsets = loaded.tokenizer.tokenize([*map(words.without_humps, texts.values()), ""])
    used, columns = np.unique(tokens, return_inverse=True)
    rows = loaded.table[used].astype(np.float32)
    lengths = np.diff(offsets)
    # The empty text at the end stands for a neighbour that does not exist.
    places = {id: place for place, id in enumerate(texts)}
    windows = np.array([[places.get(id + step, -1) for step in (0, -1, 1)] for id in centres])

    holds = np.zeros((len(lengths), len(used)), np.uint8)
    holds[np.repeat(np.arange(len(lengths)), lengths), columns] = 1
    # A token counts once in a passage, so that repetition does not drown the rest.
    pooled = holds[windows].sum(axis=1, dtype=np.uint8).astype(np.float32) @ rows
    cosines = pooled @ vector / _lengths(pooled)

    alike = loaded.vectors(wanted) @ rows.T / _lengths(rows)
    padded = np.hstack([alike[:, columns], np.zeros((len(wanted), 1), np.float32)])
    closest = (np.maximum.reduceat(padded, offsets[:-1], axis=1).clip(0) * (lengths > 0)).T[windows]
    return list(map(Likeness, cosines.tolist(), closest[:, 0].tolist(), closest.max(axis=1).tolist()))


def _lengths(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1))


def _packed(vectors: Array) -> Array:
    bits = np.packbits(vectors > 0, axis=-1)
    padding = [(0, 0)] * (bits.ndim - 1) + [(0, -bits.shape[-1] % 8)]
    return np.pad(bits, padding).view(np.uint64)
