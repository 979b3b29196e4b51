"""Finding the distinct rows of an array."""

from functools import lru_cache
from itertools import count
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int32]


def distinct(rows: NDArray[Any]) -> tuple[NDArray[Any], Ids]:
    """The different rows, and each row's place among them.

    Their order depends only on which rows there are, so equal sets of rows give equal arrays.
    Hashes only suggest which rows are equal. If they suggest wrongly, other hashes are tried.
    """
    if len(rows) == 1:
        return rows, np.zeros(1, np.int32)
    words = _as_words(rows)
    for seed in count():
        hashes = np.einsum("ij,j->i", words, _multipliers(words.shape[1], seed))
        samples, places = _group(hashes)
        if (words.take(samples, axis=0).take(places, axis=0) == words).all():
            break
    return rows.take(samples, axis=0), places


def _group(keys: NDArray[Any]) -> tuple[NDArray[np.intp], Ids]:
    """One position of each key, by rising key, and each key's place in that order."""
    order = keys.argsort()
    ordered = keys[order]
    rises = np.zeros(len(keys), np.int32)
    rises[1:] = ordered[1:] != ordered[:-1]
    ranks = np.add.accumulate(rises, dtype=np.int32)
    places = np.empty_like(ranks)
    places[order] = ranks
    samples = np.empty(ranks[-1] + 1, np.intp)
    samples[ranks] = order
    return samples, places


def _as_words(rows: NDArray[Any]) -> NDArray[np.uint32]:
    data = np.ascontiguousarray(rows).reshape(len(rows), -1).view(np.uint8)
    if spare := -data.shape[1] % 4:
        data = np.hstack([data, np.zeros((len(rows), spare), np.uint8)])
    return data.view(np.uint32)


@lru_cache(32)
def _multipliers(length: int, seed: int) -> NDArray[np.uint64]:
    return np.frombuffer(Random(seed).randbytes(8 * length), np.uint64)
