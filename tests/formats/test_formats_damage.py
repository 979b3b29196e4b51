"""Damaged and hostile files give a pattern or a HyperlifeError, and never take much memory."""

import io
import json
import random
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from formats_support import (
    GLIDER,
    WRITABLE,
    black_on_white,
    gzipped,
    npy_bytes,
    png_bytes,
    read,
    written,
)
from support import CASES

from hyperlife import HyperlifeError, Pattern, Universe, load
from hyperlife._text import decoding

SOUP = Pattern.random((5, 4), seed=3)
VALID = {
    **{
        f"{format}{suffix}": written(Universe(SOUP, **options), format)
        for format, (suffix, options) in WRITABLE.items()
    },
    "states.mcl": b"#MCell 4\n#GAME Generations\n#RULE 3/2/30\n#BOARD 9x9\n#WRAP 1\n#L 2A.aB$C\n",
    "states.rle": b"x = 3, y = 2, rule = 3/2/99:K8*+1,8\n2pA.B$o!",
    "states.mc": b"[M2]\n#R 3/2/9\n1 0 3 1 0\n2 1 0 0 1\n",
    "table.rle": b"x = 1, y = 1, rule = A\nB!\n@RULE A\n@TABLE\nn_states:3\n"
    b"neighborhood:oneDimensional\nsymmetries:none\n0,2,0,1\n",
    "states.txt": (CASES / "version-2" / "state-tree.txt").read_bytes(),
    "states.json": (CASES / "version-2" / "state-tree.json").read_bytes(),
    "array.txt": b"array([[0., 1.],\n [1., 1.]], dtype=float32)",
    "objects.json": b'{"rule": "B3/S23", "cells": [{"x": 1, "y": -2}]}',
    "list.txt": b"2\n(4, -2)\n(5, 2)\n",
    "sized.txt": b"3 2\n ##\n# #\n",
    "counted.l": b"! a\n2k3h@!\n2.O\n3O\n",
    "row.csv": b"id,delta,start_0,start_1,start_2,start_3\n7,1,0,1,1,0\n",
    "grid.csv": b"Title;;\n0;1,0;0\n;;\n0;0;1\n1;1;TRUE\n",
    "image.png": png_bytes(black_on_white(GLIDER), "P"),
    "packed.rle.gz": gzipped(b"#CXRLE Pos=1,2 Gen=3\nx = 3, y = 3\nbo$2bo$3o!"),
    "wide.rle": "x = 3, y = 3, rule = LifeHistory\n.A$2.C$3E!".encode("utf-16"),
}
SPLICES = [b"9" * 30, b"-", b"\n", b"0", b"#", b"!", b",", b'"', b"\xff", b"\0", "²٣".encode()]
SAVED = sorted(CASES.glob("version-*/*.hyperlife"))


def mutated(data, chance):
    for _ in range(chance.randint(1, 3)):
        at, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        new = chance.choice([b"", chance.randbytes(1), chance.choice(SPLICES), data[other:][:9]])
        data = data[:at] + new + data[at + chance.choice([0, 1, 1, len(new)]) :]
    return data


def look_at(data, name="file"):
    with suppress(HyperlifeError):
        pattern = read(data, name).pattern
        assert (pattern.bounds is None) == (pattern.population == 0)


@pytest.mark.parametrize("name", VALID)
def test_a_cut_or_mutated_file_gives_a_pattern_or_our_error(name):
    data, chance = VALID[name], random.Random(name)
    assert read(data, name).population
    for length in range(len(data)):
        look_at(data[:length], name)
    for _ in range(400):
        look_at(mutated(data, chance), chance.choice([name, "file"]))


@pytest.mark.parametrize("name", ["hyperlife.hyperlife", "image.png", "packed.rle.gz"])
def test_a_file_with_a_checksum_is_never_misread(name):
    data = VALID[name]
    expected = read(data, name).pattern
    for at in range(len(data)):
        with suppress(HyperlifeError):
            flipped = data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]
            assert read(flipped, name).pattern == expected


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def archive_of(members, compression=zipfile.ZIP_STORED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return stream.getvalue()


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_our_format_is_checked_beyond_its_checksums(path):
    members, chance = members_of(path), random.Random(path.name)
    settings = json.loads(members["hyperlife.json"])
    for key in settings:
        for value in (None, -1, 1.5, "", "-0x1", "wrap", [], [1], ["0x0"], ["0x9"] * 3, {}):
            look_at(archive_of({**members, "hyperlife.json": json.dumps({**settings, key: value})}))
    for name in list(members)[1:]:
        array = np.load(io.BytesIO(members[name]))
        odd = (array[:0], array[:1], array.T, array[None], array + 9, array * 0, array.ravel()[0])
        for other in (*odd, array.astype("i8"), array.astype("f4"), array.astype(">u4")):
            look_at(archive_of({**members, name: npy_bytes(other)}))
        for _ in range(10):
            changed = array.copy()
            changed.flat[chance.randrange(array.size)] = chance.choice([0, 1, 2, 100])
            look_at(archive_of({**members, name: npy_bytes(changed)}))


def test_our_format_refuses_later_versions_pickles_and_compression():
    members = members_of(CASES / "version-1" / "list.hyperlife")
    for data, words in (
        (archive_of({**members, "hyperlife.json": '{"version": 4}'}), "later version"),
        (archive_of({**members, "hyperlife.json": '{"version": 2}'}), "later version"),
        (archive_of({**members, "cells.npy": npy_bytes(np.array([None]))}), "pickled"),
        (archive_of(members, zipfile.ZIP_DEFLATED), "damaged"),
    ):
        with pytest.raises(HyperlifeError, match=words):
            read(data)


def test_a_gzip_bomb_is_refused_without_being_held(monkeypatch):
    monkeypatch.setattr(decoding, "MAX_BYTES", 2**26)
    monkeypatch.setattr(decoding, "_TRUSTED", 2**20)
    bomb = gzipped(b"b" * 2**20) * 100
    tracemalloc.start()
    try:
        with pytest.raises(HyperlifeError, match="limit of 1 GiB"):
            read(bomb)
        assert tracemalloc.get_traced_memory()[1] < 2**24
    finally:
        tracemalloc.stop()
    assert set(read(bomb[: len(bomb) // 50] + gzipped(b"o!"), "a.rle").pattern) == {(2**21, 0)}


def test_text_that_gzip_shrinks_too_well_is_refused_below_the_limit_too(monkeypatch):
    monkeypatch.setattr(decoding, "_TRUSTED", 2**20)
    monkeypatch.setattr(decoding, "_LONGEST_BOMB", 2**21)
    with pytest.raises(HyperlifeError, match="gzip bomb"):
        read(gzipped(b"b" * 2**22 + b"o!"))
    assert read(gzipped(npy_bytes(np.eye(1, 2**22, dtype=bool)))).population == 1


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.rle").open("wb") as sparse:
        sparse.truncate(2**30 + 1)
    with pytest.raises(HyperlifeError, match="1 GiB"):
        load(tmp_path / "a.rle")
