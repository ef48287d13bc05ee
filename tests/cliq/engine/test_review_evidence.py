"""The diff and the checks that go with a review."""

import json

from cliq.engine import Answer
from cliq.engine.evidence import MAX_DIFF_CHARACTERS
from cliq.engine.git import program
from cliq.protocol.evidence import Evidence
from tests.support.engine import REVIEW, sh, team
from tests.support.repositories import COMMIT, git, repository

PASS = [Answer("PASS")]


def last_shown(rig):
    return Evidence(**rig.reports("reviews/create")[-1].get("evidence", {}))


def reviewed(rig, script, **options):
    text = team(sh("work", script), f"name: ok, depends_on: work, {REVIEW}")
    assert rig.play(text, answers=PASS, **options).state == "completed"
    return last_shown(rig).changes


def test_it_shows_what_the_run_changed_and_writes_nothing_to_the_repository(rig):
    repo = repository(rig.workspace)
    (repo / "app.txt").write_text("one\ntwo\nthe owner's\n")
    (repo / "notes.txt").write_text("the owner's too\n")
    (repo / "big.csv").write_text("the owner's\n" * 200_000)

    def stored():
        return {path: path.read_bytes() for path in repo.glob(".git/**/*") if path.is_file()}

    before = stored()
    changes = reviewed(rig, "sed -i s/one/1/ app.txt; echo new > new.txt; touch built")

    assert [(file.path, file.status, file.patch) for file in changes.files] == [
        ("app.txt", "modified", "@@ -1,3 +1,3 @@\n-one\n+1\n two\n the owner's"),
        ("new.txt", "added", "@@ -0,0 +1 @@\n+new"),
    ]
    assert (changes.branch, changes.additions, changes.deletions) == ("main", 2, 1)
    assert stored() == before


def test_odd_files_each_get_their_own_lines(rig):
    files = {"moved": "stays\nthe same\n", "gone": "bye\n", "link": "text\n", "tool": "run\n"}
    repository(rig.workspace, files)
    script = rf"""
        git mv moved 'with "quotes" ü'; rm gone; ln -sf tool link; {COMMIT}; chmod +x tool
        printf 'a\0b' > binary; head -c 2000000 /dev/zero > large; git init -q nested; touch empty
        printf 'caf\351\r\n\033[31m\ndiff --git a b' > "$(printf ':new\nline\377')"
    """
    found = {file.path: file for file in reviewed(rig, script, worktree=True).files}

    assert {path: (file.status, file.patch.split("\n")[1:]) for path, file in found.items()} == {
        r":new\nline\udcff": (
            "added",
            ["+caf\ufffd", r"+\x1b[31m", "+diff --git a b", r"\ No newline at end of file"],
        ),
        "binary": ("added", []),
        "empty": ("added", []),
        "gone": ("deleted", ["-bye"]),
        "large": ("added", []),
        "link": ("modified", ["-text", "@@ -0,0 +1 @@", "+tool", r"\ No newline at end of file"]),
        "nested/": ("added", []),
        "tool": ("modified", []),
        'with "quotes" ü': ("renamed", []),
    }
    assert [path for path, file in found.items() if file.is_binary] == [
        "binary",
        "large",
        "nested/",
    ]
    assert (found["tool"].mode, found['with "quotes" ü'].old_path) == ("100644 to 100755", "moved")


def test_a_large_diff_is_cut_and_says_so(rig):
    repository(rig.workspace)
    changes = reviewed(rig, "for n in $(seq 10); do seq 30000 > a$n; done; touch $(seq -f z%g 600)")

    assert (changes.total_files, changes.unlisted, changes.additions) == (610, 110, 300_000)
    assert 0 < sum(len(file.patch) for file in changes.files) <= MAX_DIFF_CHARACTERS
    assert [file.is_cut for file in changes.files[:11]] == [True] * 10 + [False]


def test_secrets_are_redacted_even_across_lines_or_where_a_line_is_cut(rig):
    repository(rig.workspace)
    lines = ["Zk39dPq81LmXw02Rt", "Hy67cVb45NjQs19Ue"]
    script = "printf '%s\\n%s\\n%1990s%s\\n' $(cat ../key) '' $(head -1 ../key) > $(tail -1 ../key)"
    (rig.workspace.parent / "key").write_text("\n".join(lines))
    secret = {"settings": {"exec": {"key": "\n".join(lines)}}, "secret_keys": {"exec": ["key"]}}
    [file] = reviewed(rig, script, **secret).files

    assert (file.path, file.patch.count("••••")) == ("••••", 3)
    assert not any(line[:8] in json.dumps(rig.reports()) for line in lines)


def test_a_resume_still_shows_all_since_the_run_began_in_a_repository_without_a_commit(rig):
    git(rig.workspace, "init", "-q")
    text = team(sh("work", "touch first"), f"name: ok, depends_on: work, {REVIEW}")
    rig.play(text, answers=[Answer("REJECT")])
    rig.resume(answers=PASS)
    assert [file.path for file in last_shown(rig).changes.files] == ["first"]


def test_outside_git_it_has_the_last_checks_and_git_never_runs(rig, monkeypatch):
    monkeypatch.delattr(program, "started")
    (rig.workspace / ".git").mkdir()
    tests = sh("tests", "echo tried; test -e seen || ! touch seen", "work", ", type: gate")
    review = f"name: ok, depends_on: tests, {REVIEW}, commands: [{{name: lint, run: exit 3}}]"
    aside = sh("aside", "true", "work", ", type: gate")
    rig.play(team(sh("work", "echo {{run.branch}}"), tests, aside, review), answers=PASS)

    shown = last_shown(rig)
    assert shown.changes is None
    assert [(each.phase, each.exit_code, each.output) for each in shown.checks] == [
        ("tests", 0, "tried"),
        ("ok", 3, ""),
    ]


def test_a_gate_that_has_spent_its_rounds_shows_the_diff_too(rig):
    repository(rig.workspace)
    gate = sh("tests", "false", "work", ", type: gate, max_iterations: 1")
    rig.play(team(sh("work", "echo more >> app.txt"), gate), answers=PASS)
    assert last_shown(rig).changes.additions == 2


def test_items_that_share_a_folder_can_be_reviewed_at_once(rig):
    repository(rig.workspace)
    each = "name: each, type: map, team: '@acme/one', over: [a, b, c], depends_on: work"
    inner = team(f"name: ok, {REVIEW}", name="one")
    rig.play(team(sh("work", "touch new"), each), inner, answers=PASS * 3)
    shown = [Evidence(**body["evidence"]).changes for body in rig.reports("reviews/create")]
    assert [(each.error, each.total_files) for each in shown] == [("", 1)] * 3


def test_a_review_opens_even_if_git_fails(rig):
    repository(rig.workspace)
    assert "not a git repository" in reviewed(rig, "rm -rf .git").error
