"""Finding the distinct rows of an array."""

from functools import cache, lru_cache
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
        if (words.take(samples.take(places), axis=0) == words).all():
            break
    return rows.take(samples, axis=0), places


def distinct_ids(rows: Ids, limit: int) -> tuple[Ids, Ids]:
    """`distinct` for rows of ids below a limit. Their order depends on the limit too.

    Most such rows fit one integer, as its digits, and then nothing needs hashing or checking.
    """
    bits, width = limit.bit_length(), rows.shape[1]
    if bits * width > 63 or len(rows) == 1:
        return distinct(rows)
    samples, places = _group(rows @ _place_values(bits, width))
    return rows.take(samples, axis=0), places


def _group(keys: NDArray[Any]) -> tuple[NDArray[np.intp], Ids]:
    """One position of each key, by rising key, and each key's place in that order."""
    order = keys.argsort()
    ordered = keys[order]
    rises = np.zeros(len(keys), np.bool_)
    rises[1:] = ordered[1:] != ordered[:-1]
    places = np.empty(len(keys), np.int32)
    places[order] = np.add.accumulate(rises.astype(np.int32), dtype=np.int32)
    rises[0] = True
    return order.compress(rises), places


def _as_words(rows: NDArray[Any]) -> NDArray[np.uint32]:
    data = np.ascontiguousarray(rows).reshape(len(rows), -1).view(np.uint8)
    if spare := -data.shape[1] % 4:
        data = np.hstack([data, np.zeros((len(rows), spare), np.uint8)])
    return data.view(np.uint32)


@cache
def _place_values(bits: int, width: int) -> NDArray[np.int64]:
    return 1 << bits * np.arange(width, dtype=np.int64)


@lru_cache(32)
def _multipliers(length: int, seed: int) -> NDArray[np.uint64]:
    return np.frombuffer(Random(seed).randbytes(8 * length), np.uint64)
