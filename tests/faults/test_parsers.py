"""Each parser of ours takes damaged input or refuses it. FUZZ_ROUNDS and FUZZ_SEED try more."""

import json
import os
import signal
import traceback
from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from cliq.core import cortex, templates
from cliq.core.diff import compare
from cliq.core.formats import Submission, check, check_manifest
from cliq.core.formats.base import FolderError, Text
from cliq.core.formats.cendriix.sources import submissions_at
from cliq.core.formats.clearideas.conditions import ConditionError, variables_in
from cliq.core.limits import TooLargeError
from cliq.core.org_file import read_org_file
from cliq.core.settings.pasting import read_servers
from cliq.core.spec import ANY_SERVER
from cliq.core.teams import Bundle, Source, check_team
from cliq.core.teams.bundles import BundleError
from cliq.core.teams.diff import compare_bundles
from hub.common.errors import RefusalError
from runs.templatetags import run_tags
from runs.triggers import events, schedules
from tests.core.formats.test_cendriix_sources import BODY, CLASS, IMPORT
from tests.faults.damage import damaged_document, damaged_text, damaged_value
from tests.support.formats import FORMAT_EXAMPLES, case, files_of
from tests.support.manifests import DATA, EXAMPLES
from tests.support.teams import lookup

ROUNDS, SEED = int(os.environ.get("FUZZ_ROUNDS", "20")), int(os.environ.get("FUZZ_SEED", "1"))
HANG_SECONDS = 5  # of the processor's time, which a busy machine does not stretch
REFUSALS = (
    *(BundleError, ConditionError, cortex.CortexError),
    *(FolderError, RefusalError, TooLargeError),
)
PASTES = [json.loads(line)["text"] for line in (DATA / "pastes.jsonl").read_text().splitlines()]
PASTES += [
    "claude mcp add a -s user -e A=1 \\\n -- run -e x\ngemini mcp add -t sse b https://example.com",
    "[mcp_servers.a]\ncommand = 'run'\nenv_vars = ['SITE']\n[mcp_servers.a.env]\nB = '${C:-d}'",
    '{"name": "io.x/a", "packages": [{"registryType": "npm", "identifier": "a", "version": "1",'
    '"packageArguments": [{"type": "named", "name": "-k", "value": "{k}", "variables": {"k": {}}}],'
    '"environmentVariables": [{"name": "KEY", "isSecret": true, "isRequired": true}]}]}',
]
BLUEPRINT = files_of(FORMAT_EXAMPLES / "field-survey")
EVENT = {"action": "opened", "issue": {"id": 7, "labels": [{"name": "bug"}], "body": None}}


def example(pattern, random):
    return random.choice(sorted(EXAMPLES.glob(pattern))).read_text("utf-8")


def org_file(random, folder):
    text = damaged_document(example("repository/cliq.yml", random), random)
    return not read_org_file(text).has_errors


def cendriix_source(random, folder):
    script = f"{IMPORT}const s = `${{`}}`}}`, r = /['{{/]/; // a\nexport const a: Agent = {BODY};"
    name, text = random.choice((("a.ts", script), ("a.js", script), ("a.py", CLASS)))
    (folder / name).touch()
    found = submissions_at(folder / name, lambda _: Text(name, damaged_text(text, random)))
    return any(check(submission, "cendriix").is_valid for submission in found)


def clear_ideas_condition(random, folder):
    text = "(depth > 1 && a.b[0] in ['x', \"y\"]) || !done ? {k: 1.5}.k : items[.n == 2]"
    return variables_in(damaged_text(text, random)) is not None


def clear_ideas_policies(random, folder):
    names = ("agent.yaml", "agent-runtime.config.yaml")
    texts = [case(f"rich/{name}") for name in names]
    victim = random.randrange(2)
    texts[victim] = damaged_document(texts[victim], random)
    config = {"config": Text(names[1], texts[1])}
    return check(Submission(texts[0], names[0], companions=config), "clearideas").is_valid


def clio_files(random, folder):
    path = random.choice(sorted(path for path in BLUEPRINT if path.endswith(".md")))
    _, header, body = BLUEPRINT[path].split("---\n", 2)
    texts = (f"---\n{damaged_document(header, random)}---\n{body}", BLUEPRINT[path])
    text = texts[0] if random.random() < 0.8 else damaged_text(texts[1], random)
    return check_manifest({"files": {**BLUEPRINT, path: text}}, format="clio").is_valid


def template(random, folder):
    text = "{{inputs.a}} $(inputs.b) ${{ x }} {{phases.p.data.0.k}} {{secrets.K}} {{item.a}}"
    text = damaged_text(text, random)
    for syntax in templates.Syntax:
        templates.split(text, syntax)
    return not templates.malformed_in(text)


def team_and_its_diff(random, folder):
    text = example("teams/*/team.yml", random)
    old, new = (Bundle.from_files({"team.yml": t}) for t in (text, damaged_document(text, random)))
    compare_bundles(old, new)
    return check_team(Source.draft(new, "acme"), lookup()).valid


def manifest_and_its_diff(random, folder):
    text = example("agents/*/manifest.json", random)
    old, new = (check_manifest(each).spec for each in (text, damaged_document(text, random)))
    return new is not None and compare(old, new) is not compare(new, old)


def patch(random, folder):
    text = "@@ -1,2 +1,2 @@ def a\n one\n-<b>\n+two\n\\ No newline at end of file\n@@ -9 +9 @@\n"
    html = run_tags.diff_lines(damaged_text(text, random))
    assert "<b>" not in html
    return True


def paste(random, folder):
    pasted = read_servers(damaged_document(random.choice(PASTES), random), ANY_SERVER, {}, ())
    return bool(pasted.servers)


def schedule(random, folder):
    fields = random.choice(("*/5 9-17 1,15 JAN-JUN MON-FRI", "30 2 L * *", "0 0 * * 1#2")).split()
    place = random.randrange(5)
    odd = ("LW", "5L", "L-1", "31", "0", "7#5", "5-1", "*/61", "1/", "#", "²", "9" * 150)
    fields[place] = random.choice((random.choice(odd), damaged_text(fields[place], random), "*"))
    cron = schedules.read_cron(" ".join(fields)[:200])  # all that a request may hold
    zone = random.choice(("Europe/Berlin", "Australia/Lord_Howe", damaged_text("UTC", random)))
    after = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(minutes=random.randrange(10**6))
    assert schedules.next_time(cron, schedules.read_zone(zone), after) > after
    return bool(schedules.in_words(cron))


def trigger_filter(random, folder):
    event, path = damaged_value(EVENT, random), random.choice(("issue.labels.*.name", "issue.id"))
    path = random.choice((path, damaged_text(path, random)))
    text = random.choice(("{{event.issue}}", damaged_text("a {{event.issue.labels.0}}", random)))
    order = {"inputs": {"a": text, "b": text}, "run_name": text}
    events.require_readable({"event": event, "order": order})
    events.require_valid_match({path: "bug"})
    events.require_valid_templates(order, has_event=True)
    events.mismatch({path: "bug"}, event)
    events.subject_of(event, path)
    return bool(events.Filler(event).order(order, {"b"}))


def cortex_selector(random, folder):
    selector = cortex.Selector.read(damaged_value({"entity": "note", **EVENT}, random))
    return cortex.terms_of("realm", selector.fields) is not None


def hang(*_):
    pytest.fail(f"It took more than {HANG_SECONDS} seconds.")


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "parse",
    [
        *(org_file, cendriix_source, clear_ideas_condition, clear_ideas_policies, clio_files),
        *(template, team_and_its_diff, manifest_and_its_diff, patch, paste, schedule),
        *(trigger_filter, cortex_selector),
    ],
)
def test_damaged_input_is_taken_or_refused(parse, tmp_path):
    taken, crashes = Counter(), {}
    signal.signal(signal.SIGVTALRM, hang)
    for number in range(ROUNDS):
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
        try:
            taken[parse(Random(f"{SEED} {number}"), tmp_path)] += 1
        except REFUSALS:
            taken[False] += 1
        except Exception as error:
            *_, last = traceback.extract_tb(error.__traceback__)
            crashes[f"{last.filename}:{last.lineno}"] = f"round {number}: {error!r:.200}"
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    assert crashes == {}
    assert taken[True], "Nothing got far enough to be taken."
