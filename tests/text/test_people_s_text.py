"""The readers that the formats and `check` share, and what has two readings in them."""

import pytest

from hyperlife import HyperlifeError, Universe, load
from hyperlife._text.lines import Source
from hyperlife._text.literals import parse
from hyperlife._text.sheets import find_header


def opened(tmp_path, text, **options):
    (tmp_path / "pattern").write_text(text)
    return set(load(tmp_path / "pattern", **options).pattern)


def test_a_blank_line_in_a_picture_may_be_a_row_unless_all_rows_have_one(tmp_path):
    assert opened(tmp_path, "#.\n\n.#\n\n#.\n") == {(0, 0), (1, 1), (0, 2)}
    with pytest.raises(HyperlifeError, match="line 2: a blank line may be a row of dead cells"):
        opened(tmp_path, "#.\n\n.#\n#.\n")
    assert opened(tmp_path, "#.\n\n.#\n#.\n", format="picture") == {(0, 0), (1, 1), (0, 2)}


def test_the_row_0_1_2_may_be_cells_under_a_rule_with_those_states(tmp_path):
    text = "0,1,2\n1,0,0\n0,0,1\n"
    assert opened(tmp_path, text) == {(0, 0), (2, 1)}
    with pytest.raises(HyperlifeError, match="names of the columns, or cells"):
        opened(tmp_path, text, rule="B2/S/3")
    assert opened(tmp_path, text, rule="B2/S/3", format="csv") == {(0, 0), (2, 1)}


def test_one_row_of_four_numbered_columns_may_be_a_square(tmp_path):
    text = "id,c1,c2,c3,c4\n1,1,0,0,1\n"
    with pytest.raises(HyperlifeError, match="one row, or a 2x2 board"):
        opened(tmp_path, text)
    assert opened(tmp_path, text, format="csv") == {(0, 0), (1, 1)}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("{(0, 1): '#', (2, -3): '.'}", {(0, 1): "#", (2, -3): "."}),
        ("defaultdict(<class 'bool'>, {(0, 1): True})", {(0, 1): True}),
        ("[Cell(y=1, x=2), Cell[y=3, x=4]]", [{"x": 2, "y": 1}, {"x": 4, "y": 3}]),
    ],
)
def test_dictionaries_and_named_tuples_keep_their_keys(text, value):
    assert parse(Source(text, "")) == value


@pytest.mark.parametrize("text", ["{(0, 1): False, (1, 1): True}", "{(0, 1): 1, (1, 1)}"])
def test_a_dictionary_s_keys_are_not_taken_for_live_cells(text):
    with pytest.raises(HyperlifeError):
        Universe(text + "\n")


def test_a_header_is_the_widest_row_that_fits():
    text = "Rules\n\nNote, if any;Rule (B/S)\na, b;B3/S23\n"
    header = find_header(text, lambda row: row.columns("rule"))
    assert (header.line, header.separator, header.columns("rule")) == (3, ";", [1])
    assert list(header.rows(text, "")) == [(4, ["a, b", "B3/S23"])]
