"""Bytes become text."""

import pytest

from hyperlife._text.decoding import clean, decoded

# Short pictures and names are what a guess at the encoding gets wrong.
TEXTS = ("#", "#\n", "\xa0.#\n", "…#\n", "·#·\n··#\n", "Zoë\n", "é" * 300, "# coding: cp1252\né")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_comes_back_as_it_was_saved(encoding):
    for text in TEXTS + ("█·█\n", "⬛⬜\n", "李雷\n", "Иван\n") * (encoding != "cp1252"):
        assert clean(decoded(text.encode(encoding), "a")) == clean(text)


def test_a_comment_in_another_code_page_does_not_stop_a_file():
    assert decoded("#C Å、\n3o!".encode("shift_jis", "ignore"), "a").endswith("\n3o!")
