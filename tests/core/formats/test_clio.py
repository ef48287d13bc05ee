import hashlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cliq.core.diff import compare
from cliq.core.formats import FORMATS, Submission, check, check_manifest, recognise
from cliq.core.formats.clio.folders import folders_at
from cliq.core.limits import MAX_PROBLEMS, TooLargeError
from tests.support.formats import CENDRIIX, CLIO, blueprint, case, found, inside, page, verdicts
from tests.support.manifests import manifest_text

# The Hub refuses frontmatter that is not YAML, and runs no CLIO whose version could be too old.
STATED_DIFFERENCES = {"broken-yaml": False, "requires-future": True}


def checked(files, **more):
    return check_manifest({"files": files, **more}, format="clio")


@pytest.mark.parametrize("row", verdicts(CLIO), ids=lambda row: row["blueprint"])
def test_the_verdict_and_checksum_are_those_of_clio(row):
    [submission] = FORMATS["clio"].gather(CLIO / row["blueprint"])

    result = check(submission)

    expected = STATED_DIFFERENCES.get(row["blueprint"], row["validate_0.9.5b8"] == "valid")
    assert result.is_valid == expected, result.problems
    assert result.manifest["checksum"] == row["checksum"]
    assert all(problem.file in result.sources and problem.line for problem in result.problems)


def test_the_checksum_covers_every_file_but_litter_and_only_markdown_is_kept(tmp_path):
    counted = {"AGENT.md": b"---\r\n", "a/z.bin": b"\xff\0", "a-b/x.py": b"code", "old.md": b"\xe9"}
    ignored = dict.fromkeys([".git/HEAD", "a/x.pyc", ".clio-install.md", "a/.DS_Store"], b"x")
    for name, content in {**counted, **ignored}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / "link.md").symlink_to(tmp_path / "a-b" / "x.py")

    [folder] = folders_at(tmp_path)

    fed = b"".join(name.encode() + content for name, content in counted.items())
    assert folder.checksum == hashlib.sha256(fed).hexdigest()
    assert list(folder.files) == ["AGENT.md"]
    assert folder.other_files == ("a/z.bin", "a-b/x.py", "link.md", "old.md")
    assert check_manifest(folder.as_manifest(), format="clio").manifest == folder.as_manifest()


def test_a_problem_has_the_line_in_its_markdown_file_however_that_was_saved():
    boss = "\ufeff---\r\nid: boss\r\ntier: 1\r\ntools: shell_bash, fs_read_fil\r\n---\r\nWork."

    [problem] = checked(inside("top", blueprint(more={"experts/boss.md": boss}))).problems

    assert (problem.file, problem.line, problem.column) == ("experts/boss.md", 4, 20)
    assert problem.hint == "Did you mean `fs_read_file`?"


AIDE = {"experts/aide.md": page(id="aide", parent="boss")}


def steps(*each):
    return {"boss": {"workflow": {"steps": list(each)}}, "more": AIDE}


@pytest.mark.parametrize(
    ("options", "code", "path"),
    [
        ({"id": "has space"}, "invalid_name", "id"),
        ({"workflow_state": {"section": {}}}, "unknown_field", "workflow_state.section"),
        ({"a2ui_catalogs": ["fancy"]}, "invalid_choice", "a2ui_catalogs.0"),
        ({"a2ui_catalogs": [{"own": "views"}]}, "unknown_reference", "a2ui_catalogs.0.own"),
        ({"boss": {"a2ui_catalogs": ["basic"]}}, "unknown_reference", "a2ui_catalogs.0"),
        ({"boss": {"tier": "1", "parent": "boss"}}, "wrong_type", "tier"),
        ({"boss": {"skills": ["two words"]}}, "invalid_name", "skills.0"),
        ({"boss": {"module": {"kind": "agent"}}}, "invalid_choice", "module.kind"),
        (
            {"boss": {"module": {"variant": "refine", "n": 2}}},
            "missing_field",
            "module.reward.instructions",
        ),
        (steps({"task": "x"}), "missing_field", "workflow.steps.0.child"),
        (steps({"child": "aide"}, {"child": "aide"}), "duplicate_name", "workflow.steps.1.child"),
        (
            steps({"child": "aide", "when_child_completed": "boss"}),
            "invalid_workflow",
            "workflow.steps.0.when_child_completed",
        ),
        (
            steps({"child": "aide", "when_state": {"a": {}}}),
            "missing_field",
            "workflow.steps.0.when_state.a",
        ),
        (steps({"child": "aide", "timeout_s": 0}), "invalid_value", "workflow.steps.0.timeout_s"),
        ({"more": {"experts/x.md": "---\nid: x\n"}}, "syntax", ""),
        ({"more": {"experts/x.md": "\0"}}, "unreadable_file", ""),
        ({"more": {"tools/t.md": page(transport="stdio")}}, "missing_field", "command"),
        (
            {
                "more": {
                    "tools/t.md": page(
                        transport="stdio", install={"method": "local", "path": "s.py"}
                    )
                }
            },
            "unknown_reference",
            "install.path",
        ),
        (
            {
                "boss": {"tools": ["t_x"]},
                "more": {"tools/t.md": page(transport="sse", url="u", tools=["t_x"])},
            },
            "unknown_tool",
            "tools.0",
        ),
    ],
)
def test_a_fault_is_an_error_at_its_place(options, code, path):
    assert ("error", code, path) in found(checked(blueprint(**options)))


@pytest.mark.parametrize(
    ("options", "codes"),
    [
        ({"boss": {"tools": ["lab_scan"]}, "host_tools": ["lab_scan"]}, []),
        (
            {
                "boss": {"skills": "tidy, sweep"},
                "more": {"skills/tidy/SKILL.md": "Tidy.", "skills/sweep.md": ""},
            },
            [],
        ),
        ({"more": {"experts/prompts/a.md": "", "README.md": ""}}, []),
        ({"boss": {"skills": ["ghost"]}}, ["unknown_skill"]),
        (
            {
                "boss": {"skills": ["b"]},
                "more": {"skills/a/SKILL.md": "---\nname: b\ntitle: a: b\n---"},
            },
            ["syntax"],
        ),
        ({"boss": {"children": ["ghost"]}, "more": AIDE}, ["list_mismatch"] * 2),
        ({"experts": ["./experts/boss.md"], "more": AIDE}, ["list_mismatch"]),
        ({"includes": ["../outside"]}, ["unknown_reference"]),
        (
            {"mcp_servers": {"wiki": {"url": "u", "headers": {"Authorization": "Bearer x"}}}},
            ["literal_credential"],
        ),
    ],
)
def test_what_clio_lets_pass_is_at_most_a_warning(options, codes):
    result = checked(blueprint(**options))

    assert result.spec
    assert [problem.code for problem in result.problems] == codes


def test_included_folders_hold_experts_too():
    more = {"extra/deep/aide.md": AIDE["experts/aide.md"]}

    spec = checked(blueprint(includes=["extra/"], more=more)).spec

    assert [part.name for part in spec.parts] == ["boss", "aide"]


def test_variables_in_servers_become_settings():
    servers = {
        "wiki": {"url": "${WIKI_URL:-https://wiki.test}", "headers": {"X-Auth": "${WIKI_AUTH}"}},
        "lab": "lab --dir ${CLIO_BLUEPRINT_DIR} ${MODE:-fast} ${MODE} ${LAB_KEY:-}",
    }

    spec = checked(blueprint(mcp_servers=servers)).spec

    variables = [each for each in spec.settings if each.key.isupper()]
    assert [(s.key, s.required, s.default, s.secret) for s in variables] == [
        ("WIKI_URL", False, "https://wiki.test", False),
        ("WIKI_AUTH", True, None, True),
        ("MODE", True, None, True),
        ("LAB_KEY", False, "", True),
    ]


def test_a_diff_shows_experts_and_marks_a_new_secret():
    old = checked(blueprint(boss={"body": "Long. " * 20 + "Old"})).spec
    new = checked(
        blueprint(boss={"body": "Long. " * 20 + "New"}, more=AIDE, mcp_servers={"a": "${KEY}"})
    ).spec

    changes = compare(old, new)

    assert [(change.path, change.breaking) for change in changes] == [
        ("settings.KEY", True),
        ("experts.aide", False),
        ("experts.boss.prompt", False),
        ("mcp_servers.a", False),
    ]
    assert changes[2].message.startswith("Changed further on in")


@pytest.mark.parametrize(
    "manifest",
    [
        page(id="pasted"),
        {"files": {"README.md": ""}},
        {"files": {"AGENT.md": 1}},
        {"files": blueprint(more={"../x.md": ""})},
        {"files": blueprint(more={"./AGENT.md": ""})},
        {"files": blueprint(), "checksum": "none"},
        {"files": inside("a", blueprint()) | inside("b", blueprint())},
    ],
)
def test_what_is_not_one_blueprint_is_refused(manifest):
    assert found(check(Submission(manifest))) == [("error", "invalid_bundle", None)]


@pytest.mark.parametrize(
    ("more", "limit"),
    [
        ({f"{n}.txt": "" for n in range(999)}, "1,000 files"),
        ({"big.txt": "x" * 10 * 2**20}, "10 MB"),
        (
            {
                f"experts/{n}.md": f"---\na: &a {'x' * 9000}\nb: [{'*a,' * 99}]\n---"
                for n in range(9)
            },
            "2 MB",
        ),
    ],
)
def test_a_blueprint_past_a_limit_is_refused(more, limit):
    with pytest.raises(TooLargeError, match=limit):
        checked(blueprint(more=more))


def test_the_files_share_the_limit_on_problems():
    tools = ",".join(f"t{n}" for n in range(200))
    more = {f"experts/{n}.md": page(id=f"e{n}", tier=1, tools=tools) for n in range(20)}

    assert len(checked(blueprint(more=more)).problems) <= MAX_PROBLEMS


KEYS = [
    "id",
    "tier",
    "parent",
    "module",
    "tools",
    "workflow",
    "requires",
    "mcp_servers",
    "includes",
]
KEYS += ["a2ui_catalogs", "workflow_state", "defaults", "experts", "children", "install", "version"]
JUNK = st.recursive(
    st.sampled_from([None, "", "boss", "refine", 0, 1.5, True]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["kind", "steps", "child", "variant", "method", "args"]), inner
        )
    ),
    max_leaves=4,
)


@settings(max_examples=50)
@given(st.dictionaries(st.sampled_from(KEYS), JUNK, max_size=4))
def test_no_frontmatter_makes_a_check_raise(meta):
    more = {"tools/t.md": page(transport="stdio", **meta), "skills/s.md": page(**meta)}

    result = checked(blueprint(boss=meta, more=more, **meta))

    assert result.is_valid == (result.spec is not None)


@pytest.mark.parametrize(
    ("source", "file", "format"),
    [
        (manifest_text(steps=[], files={}), "x.agent.json", "cliq"),
        ("name: half-typed", None, "cliq"),
        ("", None, "cliq"),
        (case("target.agent.yaml"), None, "clearideas"),
        ('schemaVersion: "1.0"\nsteps: [', None, "clearideas"),
        ('{\n  "schemaVersion": "1.0",\n}', None, "clearideas"),
        (case("host.config.yaml"), None, "clearideas"),
        ("", "a/empty.run.yaml", "clearideas"),
        (page(id="crew"), None, "clio"),
        (CENDRIIX, None, "cendriix"),
        ("id: sorter\nentry: a.js", "sorter.agent.yaml", "cendriix"),
    ],
)
def test_a_format_is_recognised_even_in_a_broken_file(source, file, format):
    assert recognise(Submission(source, file)) == format
