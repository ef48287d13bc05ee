"""What the stand-in model says. It is a script that knows the demo's prompts, and no others."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tools.demo.stand_ins.git_host import ISSUE_TITLE

MARK = "[Stand-in model]"


class Fault(NamedTuple):
    id: str
    word: str  # by which a text about it is known
    steps: str
    cause: str
    workaround: str


FAULTS = (
    Fault(
        "LAN-412",
        "export",
        "Add a contact named Café, make an export, and open it in Excel.",
        "Since 2.1, an export has no byte-order mark, so Excel guesses the wrong encoding.",
        "Open the export with Data > From Text/CSV, and choose UTF-8.",
    ),
    Fault(
        "LAN-398",
        "sign-in link",
        "Ask for a sign-in link at an address whose mail is scanned, and click it.",
        "Since 2.1, a sign-in link works once, and mail scanners use it up.",
        "Use your password in place of a sign-in link.",
    ),
    Fault(
        "LAN-371",
        "reminder",
        "Choose a time zone west of London, and set a reminder for 9:00.",
        "Since 2.0, a reminder is scheduled in UTC.",
        "Enter the time of each reminder in UTC.",
    ),
)

FIX = """\
cat > prices.py <<'END'
def discounted(cents, percent):
    # In whole cents. Half a cent goes to the customer.
    return (cents * (100 - percent) + 49) // 100
END
cat >> test_prices.py <<'END'
assert discounted(1999, 15) == 1699
assert discounted(101, 50) == 50
END"""


@dataclass(frozen=True)
class Turn:
    text: str = ""
    calls: dict[str, dict[str, Any]] = field(default_factory=dict)  # arguments by tool


def next_turn(prompt: str, *, has_used_tools: bool) -> Turn:
    """`prompt` is all that the system and the user have said."""
    if ISSUE_TITLE in prompt:
        if has_used_tools:
            return _say("Rounds a discounted price to whole cents, and adds tests of that.")
        return Turn(calls={"Bash": {"command": FIX}})
    fault = next((each for each in FAULTS if each.word in prompt), None)
    if fault is None:
        return _say("I am a script, and have no answer to that.")
    if "You lead the diagnosis" in prompt:
        if has_used_tools:
            return Turn(json.dumps({"answer": f"{MARK} {fault.cause}", "fault": fault.id}))
        questions = {
            "reproducer": f"How do we reproduce this customer's trouble with the {fault.word}?",
            "historian": f"Which release last changed the {fault.word}?",
        }
        return Turn(calls={expert: {"question": text} for expert, text in questions.items()})
    if "You know what each release changed" in prompt:
        if has_used_tools:
            return _say(f"{fault.id}. {fault.cause}")
        return Turn(calls={"load_skill": {"name": "recent-releases"}})
    if "steps that reproduce it" in prompt:
        return _say(fault.steps)
    if "You write replies to customers" in prompt:
        return _say(_reply(dict(re.findall(r"^([\w ]+): (.*)", prompt, re.MULTILINE))))
    return _say(fault.workaround)


def _reply(facts: dict[str, str]) -> str:
    reports = facts["Reports so far"]
    news = "You are the first to tell us" if reports == "1" else f"We have {reports} reports of it"
    workaround = facts["Workaround"].removeprefix(MARK).strip()
    return f"Dear {facts['Customer']}, the fault is ours. {news}. Until it is mended: {workaround}"


def _say(text: str) -> Turn:
    return Turn(f"{MARK} {text}")
