import pytest

from cliq.core.wording import one_line, printable, quote, suggest, with_hint
from tests.support.texts import TYPED


@pytest.mark.parametrize("text", TYPED)
def test_what_people_type_is_left_alone(text):
    assert printable(text) == text
    assert one_line(f"{text}\r\n\t {text}\n") == f"{text} {text}"


@pytest.mark.parametrize("char", "\0\t\n\r\x1b\x7f\x85\x9b\u2028\u202a\u202e\u2066\u2069\udc80")
def test_what_steers_a_terminal_or_reorders_text_is_spelled_out(char):
    assert printable(f"é{char}!") == f"é{ascii(char)[1:-1]}!"


def test_a_message_shows_what_hides_in_a_key_but_leaves_other_scripts_whole():
    assert quote("depends_on\u200b") == r"`depends_on\u200b`"
    assert quote(TYPED[2]) == f"`{TYPED[2]}`"


def test_a_message_stands_alone_when_there_is_nothing_to_suggest():
    assert with_hint("No `biuld`.", suggest("biuld", ["build"])) == (
        "No `biuld`. Did you mean `build`?"
    )
    assert with_hint("No `biuld`.", suggest("biuld", [])) == "No `biuld`."
