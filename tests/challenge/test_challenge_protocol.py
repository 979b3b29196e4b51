from itertools import islice

import pytest
from challenge_support import BLINKER, BLINKER_TURNED, ONE_ROUND, text_of
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, cases, hyperlife

from hyperlife import HyperlifeError, Rule
from hyperlife._challenge import protocol
from hyperlife._challenge.protocol import Variant
from hyperlife._challenge.referee import Dealer

ORIGINAL = Variant(Rule(), "dead")
REAL = cases("boards.json")
BANNER = b"##########\n# Hello! #\n##########\n\x1b[1mGood luck \xff"


def answers(*chunks):
    questions, replies = protocol.Puzzles(), []
    for chunk in chunks:
        questions.feed(chunk)
        while question := questions.next():
            board = (question.variant or ORIGINAL).board(*question.size)
            replies.append(
                protocol.frame(board, board.advance(question.cells, question.generations))
            )
    return replies, questions.message


def verdicts(*chunks):
    judge, found = protocol.ReplyJudge(), []
    judge.expect(BLINKER_TURNED)
    for chunk in chunks:
        judge.feed(chunk)
        found.append(judge.verdict())
    return found


@given(st.sets(st.integers(0, 1200)), st.sampled_from([b"\n", b"\r\n"]))
def test_real_boards_get_their_real_answers_however_the_stream_is_cut(cuts, newline):
    rounds = (protocol.header(1, case["generations"]) + text_of(case["board"]) for case in REAL)
    stream = (BANNER + b"Correct!\n".join(rounds) + b"\nBye").replace(b"\n", newline)
    cuts = sorted(cuts)
    chunks = [stream[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    assert answers(*chunks) == ([text_of(case["answer"]) for case in REAL], "Bye")


def test_text_may_come_between_a_header_and_its_board():
    assert answers(protocol.header(1, 1), b"\nReady?\n", BLINKER) == ([BLINKER_TURNED], "")


def test_a_board_may_be_one_cell_and_run_no_generations():
    assert answers(protocol.header(1, 0) + b"###\n#*#\n###\n")[0] == [b"###\n#*#\n###\n"]


@pytest.mark.parametrize(
    ("board", "words"),
    [
        (b"#####\n#   #\n#  #\n", "Row 2 of the board is '#  #'"),
        (b"#####\n# o #\n#####\n", "Row 1 of the board is '# o #'"),
        (b"#####\n# # #\n#####\n", "Row 1"),
        (b"#####\n#   #\n######\n", "Row 2"),
        (b"#####\n#   #\n\n#####\n", "Row 2"),
        (b"#####\n#\x1b[m#\n", r"\\x1b"),
        (b"#####\n#####\n", "no rows"),
    ],
)
def test_a_broken_board_is_named_and_never_guessed_at(board, words):
    stream = protocol.header(1, 1) + board
    for chunks in ([stream], [bytes([byte]) for byte in stream]):
        with pytest.raises(HyperlifeError, match=words):
            answers(*chunks)


LAYERED = b"##### Round 1: 1 Generations size=3x3x2 rule=B3/S23 edges=dead #####\n"
LAYERED += b"z=0\n" + BLINKER + b"z=1\n" + BLINKER.replace(b"*", b" ")


@given(st.sets(st.integers(0, 2 * len(LAYERED))), st.sampled_from([b"\n", b"\r\n"]))
def test_layers_are_read_however_the_stream_is_cut(cuts, newline):
    stream, cuts = (LAYERED * 2).replace(b"\n", newline), sorted(cuts)
    chunks = [stream[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    assert answers(*chunks) == ([b"z=0\n" + BLINKER_TURNED + b"z=1\n" + BLINKER_TURNED] * 2, "")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b"z=1", b"z=2", "z=1 has not come"),
        (b"3x3x2", b"3x4x2", "A layer of the 3x4x2 board is 3x3"),
        (b"3x3x2", b"3x3x0", "not a board's"),
        (b"3x3x2", b"3x3x99999999999999999999", "16 MiB"),
        (b"3x3x2", b"3x3x2x2x2", "2, 3 or 4 dimensions"),
        (b"dead", b"klein", "dead or wrap"),
        (b"B3/S23", b"../life.rule", "life.rule"),
    ],
)
def test_layers_that_do_not_fit_their_header_are_named(old, new, words):
    with pytest.raises(HyperlifeError, match=words):
        answers(LAYERED.replace(old, new))


def test_a_label_longer_than_a_row_may_come_in_pieces():
    answer = b"".join(b"z=%d, w=0\n###\n# #\n###\n" % z for z in range(11))
    judge = protocol.ReplyJudge()
    judge.expect(answer)
    found = [judge.feed(bytes([byte])) or judge.verdict() for byte in answer]
    assert found == [None] * (len(answer) - 1) + [True]


@pytest.mark.parametrize("density", [0.01, 0.3, 0.5, 0.9])
def test_boards_have_the_density_asked_for(density):
    dealer = Dealer(Variant(Rule(), "dead", 3), 40, 40, 40, 1, seed=1, density=density)
    _, cells, _ = next(dealer.deals())
    assert cells.bit_count() / 40**3 == pytest.approx(density, abs=0.006)


def test_a_million_generations_is_the_limit():
    assert answers(protocol.header(1, 10**6) + BLINKER)[0] == [BLINKER]
    for count in (b"1000001", b"9" * 5000):
        with pytest.raises(HyperlifeError, match=r"10\^6"):
            answers(ONE_ROUND.replace(b"1 G", count + b" G"))


def test_a_board_of_16_mib_is_the_limit():
    border, row = b"#" * 4095 + b"\n", b"#" + b" " * 4093 + b"#\n"
    largest = border + row * 4094 + border
    assert len(largest) == 16 << 20
    assert answers(protocol.header(1, 1), largest[:-1], b"\n")[0] == [largest]
    for endless in (border + row * 4095, b"#" * (17 << 20), border + b" " * (16 << 20)):
        with pytest.raises(HyperlifeError, match="16 MiB"):
            answers(protocol.header(1, 1), endless)


@pytest.mark.parametrize("noise", [b"x", b"x\n"])
def test_endless_chatter_is_refused(noise):
    with pytest.raises(HyperlifeError, match="1 MiB"):
        answers(*[noise * 100_000] * 11)


def test_a_reply_is_right_only_with_its_last_byte():
    *early, last = verdicts(*(bytes([byte]) for byte in BLINKER_TURNED))
    assert set(early) == {None} and last is True


@pytest.mark.parametrize(
    "reply", [BLINKER, b"\n", b"#####\r\n", b"#" * 6, b"\n" + BLINKER_TURNED, b"#####\n# *#\n"]
)
def test_lines_are_compared_exactly(reply):
    assert verdicts(reply) == [False]


def test_a_wrong_line_is_judged_when_it_ends():
    assert verdicts(b"#####\n#*", b"*", b"\n") == [None, None, False]


def test_default_boards_are_like_the_original_ones():
    deals = list(islice(Dealer(ORIGINAL, seed=1).deals(), 2000))
    assert {board.width for board, _, _ in deals} == set(range(8, 33))
    assert {board.height for board, _, _ in deals} == set(range(8, 33))
    assert {generations for _, _, generations in deals} == set(range(16, 65))
    assert max(len(protocol.frame(board, cells)) for board, cells, _ in deals) == 1190
    live = sum(cells.bit_count() for _, cells, _ in deals)
    assert 0.11 < live / sum(board.width * board.height for board, _, _ in deals) < 0.13
    assert 0.03 < sum(not board.advance(*rest) for board, *rest in deals) / len(deals) < 0.07


def test_the_left_column_always_has_a_dead_cell():
    deals = islice(Dealer(ORIGINAL, 8, (1, 2), generations=1, seed=1).deals(), 500)
    assert all(b"#\n# " in protocol.frame(board, cells) for board, cells, _ in deals)


@pytest.mark.parametrize("case", REAL)
@pytest.mark.parametrize("with_header", [False, True])
def test_run_prints_the_exact_reply(case, with_header, tmp_path):
    header = protocol.header(1, case["generations"]) if with_header else b""
    (tmp_path / "board.txt").write_bytes(header + text_of(case["board"]))
    result = hyperlife("run", "board.txt", "-n", case["generations"], "--to", "board", cwd=tmp_path)
    assert result.stdout.encode() == text_of(case["answer"])


def test_run_and_the_player_agree_on_the_example():
    example = ROOT / "examples" / "board.txt"
    result = hyperlife("run", example, "-n", 21, "--to", "board")
    assert [result.stdout.encode()] == answers(example.read_bytes())[0]
