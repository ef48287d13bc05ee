"""The kills trial can fail: each wrong story in its diary is a fault."""

import pytest

from tools.faults.diary import Diary
from tools.faults.site import Tally

START, KILL = "started m first north", "killing north; killed north"
FIRST = f"{START}; ended m first north"


def judged(story, folder):
    diary, tally = Diary(folder / "diary"), Tally()
    for line in story.split("; "):
        diary.note(line)
    diary.judge(tally)
    return tally


@pytest.mark.parametrize(
    ("story", "fault"),
    [
        ("started m first north; killed north; started m first north", None),
        (f"{FIRST}; killed north; started m first north", None),
        ("started m first north; killed south; started m first south", "its daemon lived"),
        (f"{FIRST}; started m a north; killed north; started m first north", "had finished"),
        (f"{FIRST}; killed north; done m first; started m first north", "had finished"),
        (f"{FIRST}; started m last north", "too early"),
        ("raising other; paying m last north", "past its budget"),
        ("raising m; paying m last north", None),
    ],
)
def test_a_story_is_judged(story, fault, tmp_path):
    faults = judged(story, tmp_path).faults
    assert [fault in found for found in faults] == ([True] if fault else [])


@pytest.mark.parametrize(
    ("story", "unsaved", "cut"),
    [
        (f"{FIRST}; {KILL}; {START}", 1, 0),
        (f"{START}; killing north; ended m first north; killed north; {START}", 0, 1),
        (f"{START}; {KILL}; ended m first north; {START}", 0, 1),
        (f"{FIRST}; {KILL}; {START}; {KILL}; {START}", 1, 1),
        (f"{START}; {KILL}; {FIRST}; {KILL}; {START}", 1, 1),
    ],
)
def test_a_result_was_unsaved_only_if_that_attempt_ended_before_the_kill(
    story, unsaved, cut, tmp_path
):
    counts = judged(story, tmp_path).counts
    assert counts["phases run again, killed between their last line and their result"] == unsaved
    assert counts["kills of a daemon that cut a phase"] == cut
