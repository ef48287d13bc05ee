"""The kills trial can fail: each wrong story in its diary is a fault."""

import pytest

from tools.faults.diary import Diary
from tools.faults.site import Tally

FIRST = "started m first north; ended m first north"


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
    diary, tally = Diary(tmp_path / "diary"), Tally()
    for line in story.split("; "):
        diary.note(line)

    diary.judge(tally)

    assert [fault in found for found in tally.faults] == ([True] if fault else [])
