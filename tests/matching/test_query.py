import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.contract.errors import BadPattern, TooLarge
from bridge.matching.folding import as_read, caseless, span_in
from bridge.matching.query import Query
from bridge.matching.sieve import sieve_of


def holds(text, query, mode="words"):
    asked = Query(query, mode)
    return asked.held_by(text) == asked.all


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("flaky login test", "The login test is flaky."),
        ('"invoice reminder"', "Send the **invoice** reminder"),
        ('"run npm test"', "Run `npm test` first"),
        ("“two words”", "two\u00a0\n\t words"),
        ("登录\u3000测试", "登录页面的测试失败了"),
        ("录", "登录"),
        ("가", "각도 가족"),
        ("ﾊﾟｽ", "パスワード"),
        ("ａｂｃ１", "ABC1"),
        ("café", "CAFE\u0301"),
        ("straße", "STRASSE"),
        ("don't", "don’t"),
        ('"never closed', "it never closed"),
        ("C:\\Users\\me", "in c:\\users\\me\\app"),
        ("404", "npm ERR! code E404"),
        ("404", "3f2a404c9e gave 404"),
        ("3f2a", "commit 3f2a404c9e"),
        ("9c1e404a77b0", "3f2a9c1e-404a-4bbb-8ccc-9c1e404a77b0"),
        ("add", "defaced, and added"),
        ("***", "a *** b"),
    ],
)
def test_it_matches_what_people_read_and_type(query, text):
    assert holds(text, query)
    match = Query(query, "words").match_in(text, "prompts", 0)
    assert match.text in text.replace("\n", " ") and match.text.strip()


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ('"login flaky"', "The login test is flaky."),
        ("here", "the red"),
        ("가", "각도"),
        ('"새 기"', "새 길"),
        ("パス", "パズル"),
        ("404", "session-3f2a9c1e-404a-4bbb-8ccc-9c1e404a77b0"),
        ("404", "sha256:ab404cd" + "0" * 57),
        ("404", "call_00_OsndvlcKnC404mae7QXal8633"),
        ("404", "at 1785000404067"),
    ],
)
def test_it_matches_nothing_else(query, text):
    assert not holds(text, query)


@pytest.mark.parametrize(
    ("word", "names"),
    [
        ("3f2a", True),
        ("Session-3F2A9", True),
        ("9c1e404a77b0", True),
        ("404", False),
        ("session", False),
    ],
)
def test_an_id_is_named_by_its_start_or_a_long_piece(word, names):
    assert Query(word, "words").naming("session-3f2a9c1e-404a-4bbb-8ccc-9c1e404a77b0") == names


def test_a_pattern_cannot_take_more_than_linear_time():
    before = time.process_time()
    assert not holds("a" * 200_000 + "!", r"^(a+)+$", "regex")
    assert time.process_time() - before < 20  # backtracking would outlast the universe
    assert holds("one\nORD-123456 登录", r"^ord-\d{6} \p{Han}{2}$", "regex")


def test_what_cannot_be_asked_is_refused():
    with pytest.raises(BadPattern, match=r"missing \): \(open"):
        Query("(open", "regex")
    with pytest.raises(TooLarge):
        Query(" ".join(map(str, range(101))), "words")


TEXTS = st.text(
    st.sampled_from("aAß*` \n\u00a0é\u0301ﬁ登ａ’İ😀4")
    | st.characters(exclude_categories=["Cs", "Mn", "Mc"])
)


@given(TEXTS, st.data())
def test_any_piece_of_a_text_is_found_and_passes_its_sieve(text, data):
    start = data.draw(st.integers(0, len(text)))
    piece = text[start : data.draw(st.integers(start, len(text)))]
    assert as_read(piece) in as_read(text)
    words, literal = Query(piece, "words"), Query(piece, "literal")
    assert words.passing(sieve_of([as_read(text)], 64)) == words.all
    if literal and "\0" not in piece:
        assert literal.held_by(text) and literal.may_be_in(as_read(text))


@given(TEXTS, TEXTS, st.sampled_from([as_read, caseless]))
def test_a_match_is_traced_to_its_characters(before, after, fold):
    before *= 300
    start = len(fold(before))
    assert span_in(f"{before}ßx{after}", fold, start, start + 3) == (len(before), len(before) + 2)


def test_a_pattern_keeps_the_spaces_at_its_ends():
    assert holds("the cat sat", " cat ", "regex") and not holds("concatenate", " cat ", "regex")
    assert not Query("  ", "regex")


@pytest.mark.parametrize("mode", ["literal", "words", "regex"])
def test_half_a_character_matches_as_a_log_shows_it(mode):
    assert holds("why\ufffd", "why\udcff", mode) and not holds("why?", "why\udcff", mode)


@pytest.mark.parametrize(
    ("query", "text"), [("رب\u0651", "رب\u0651\u064e"), ("é", "é\u0323"), ("ᾳ", "αι")]
)
def test_the_index_lets_through_whatever_a_literal_query_matches(query, text):
    literal = Query(query, "literal")
    assert literal.held_by(text) and literal.may_be_in(as_read(text))
