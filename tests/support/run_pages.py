"""Reading the pages about runs, and the reports that fill them."""

import html
import json
import re
import uuid

from tests.support.dispatch import TWO_STEPS, HeldRun

RUNS = "/orgs/acme/runs/"


def words(reply):
    """What a page says, on one line."""
    assert reply.status_code == 200, reply.content
    inline = re.sub(r"</?(code|mark)>", "", reply.text)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", inline)).split())


def link(reply, pattern):
    """The address in the first tag that matches."""
    tag = re.search(rf"<[^>]*{pattern}[^>]*>", reply.text)
    return tag and html.unescape(re.search(r'(?:href|hx-get)="([^"]*)"', tag[0])[1])


def start_on_machine(daemon, manifest_yaml=TWO_STEPS, **about):
    held = HeldRun(daemon, str(uuid.uuid4()))
    held.report("runs/create", manifest_yaml=manifest_yaml, **about)
    return held


def nest_in(run, name="inner", phase="build"):
    return start_on_machine(run.daemon, parent_run_id=run.id, parent_phase=phase, run_name=name)


def give_output(run, phase, content):
    text = content if isinstance(content, str) else json.dumps(content)
    run.report("runs/create_rdr", phase=phase, kind="output", name="phase_output", content=text)
