import pytest

from rummy.text import for_spreadsheet, for_terminal


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\x1b[2Jb", r"a\x1b[2Jb"),
        ("a\x9b2Jb", r"a\x9b2Jb"),
        ("one\r\ntwo\tthree", r"one\r\ntwo\tthree"),
        ("\u202eahsa\u2066", r"\u202eahsa\u2066"),
        ("a\u2028b\x85c\x00\x7f", r"a\u2028b\x85c\x00\x7f"),
        ("\ud800", r"\ud800"),
    ],
)
def test_whatever_could_move_the_cursor_or_reorder_a_line_is_made_visible(text, shown):
    assert for_terminal(text) == shown


@pytest.mark.parametrize("text", ["asha", "आशा", "می\u200cخواهم", "👩\u200d👩\u200d👧", "a\u00a0b", "a-b; c=d", ""])
def test_ordinary_text_is_left_alone(text):
    assert for_terminal(text) == for_spreadsheet(text) == text


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("  =1", "'  =1"),
        ("＝1", "'＝1"),
        ("\t=1", r"\t=1"),
        ("a;=1", "a;'=1"),
    ],
)
def test_no_cell_starts_a_formula(text, cell):
    assert for_spreadsheet(text) == cell
