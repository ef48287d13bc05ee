"""Reading a Cendriix agent from its source file, which is never run."""

import json

import pytest

from cliq.cli.agent.drafts import Options, find
from cliq.cli.repository.gathering import gather
from cliq.core.errors import CliqError
from cliq.machine.agents_path import AgentsPath
from cliq.machine.definitions import definitions_at

IMPORT = "import { Agent } from '@cendriix/sdk';\n"
BODY = (
    "{ id: 'real', description: 'Is real.', async execute(ctx) { return ctx.output('canary'); } }"
)
DECOY = "export const no = { id: 'decoy', description: 'No.', execute() {} };"
PYTHON = "from cendriix import Agent\nraise SystemExit('canary')\n"
CLASS = f"""{PYTHON}
class A(Agent):
    id = 'real'
    description: str = 'Is ' 'real.'
    def execute(self, ctx): ...
"""


def read(folder, name, text):
    (folder / name).write_text(text)
    return [each.submission.source for each in definitions_at(folder / name)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ts", f"{IMPORT}export const a: Agent = {BODY};"),
        ("a.ts", f"\ufeff{IMPORT}export default {BODY} satisfies Agent\r\n"),
        ("a.ts", f"{IMPORT}const a = Agent({BODY})\nexport {{ a as b }}"),
        ("a.js", f"#!/usr/bin/env node\nconst a = {BODY}; export default a;"),
        ("a.js", f"exports.a = void 0;\nexports.a = {BODY};"),
        ("a.cjs", f"const a = {BODY};\nmodule.exports = {{ a }};"),
        ("a.ts", f'// {DECOY}\n/* {DECOY} */ const s = "{DECOY}";\nexport const a = {BODY}'),
        (
            "a.ts",
            f"const s = `${{`}}`}} {DECOY}`, r = /['\"{{/]/, n = 4 / 2;\nexport default {BODY}",
        ),
        ("a.ts", f"if (x) /[{{']/.test(y); const n = m! / (2 / 1);\nexport default {BODY}"),
        (
            "a.ts",
            f"export type T = {{ id: 'x', description: 'y', execute(): 1 }};export default {BODY}",
        ),
        ("a.ts", f"{DECOY.removeprefix('export ')}\nexport default {BODY}"),
        (
            "a.ts",
            "export const a = { execute: async (): Promise<Map<a, b>> => ({ id: 'inner' }),"
            " 'id': `re\\x61l` as const, description: \"Is \" + 'real\\u002e', };",
        ),
        ("a.ts", "export default " + BODY.replace("(ctx)", "(ctx): Promise<Map<a, [b, c]>>")),
        ("a.py", f"{CLASS}\n# id = 'decoy'\ntext = \"Agent(id='decoy')\""),
        ("a.py", f"{PYTHON}a = Agent(id='real', description='Is real.', execute=print)"),
    ],
)
def test_only_the_definition_is_taken(tmp_path, name, text):
    runtime = "python" if name == "a.py" else "typescript"
    assert read(tmp_path, name, text) == [
        {"id": "real", "description": "Is real.", "runtime": runtime, "entry": name}
    ]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.ts", "export default " + BODY.replace("'real'", "NAME"), "`id` in .* not a literal"),
        ("a.ts", "export default " + BODY.replace("'Is real.'", "`${x}`"), "`description` in"),
        ("a.ts", "export default " + BODY.replace("async", "...more, async"), "`id` in"),
        ("a.ts", "export default " + BODY.replace("async", "handoffs: [b], async"), "`handoffs`"),
        ("a.ts", "export default " + BODY.replace("async", "[key]: 1, async"), "`id` in"),
        ("a.py", CLASS.replace("from ", "from\xa0"), "U\\+00A0"),
        ("a.py", CLASS.replace("'real'", "f'{x}'"), "`id` in"),
        ("a.py", f"{CLASS}(", "cannot be read as Python"),
        ("a.ts", f"{IMPORT}export const helper = (a: Agent) => a.execute;", "defines no Cendriix"),
        ("a.js", f"import '@getcliqio/cliq-sdk'; export default {BODY}", "defines no Cendriix"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, name, text, said):
    (tmp_path / name).write_text(text)
    with pytest.raises(CliqError, match=said):
        find(str(tmp_path / name), Options(None, None, None, {}), skip_invalid=True)


def test_the_path_and_apply_find_sources_and_pass_over_other_code(tmp_path):
    def agent(name):
        return f"{IMPORT}export default {BODY.replace('real', name)}"

    manifest = {"id": "built", "description": "B", "runtime": "typescript", "entry": "dist/a.js"}
    for name, text in {
        "lone.ts": agent("lone"),
        "one/a.ts": agent("one"),
        "one/a.js": agent("stale"),
        "one/a.test.ts": agent("test"),
        "one/helper.ts": f"{IMPORT}export const run = (a: Agent) => a.execute(null);",
        "one/dist/a.js": agent("stale"),
        "two/a.py": CLASS,
        "built/agent.json": json.dumps(manifest),
        "built/a.ts": agent("source"),
        "built/src/a.ts": agent("source"),
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    path = AgentsPath([tmp_path], pytest.fail)
    own = [each.spec.name for each in path.resolve_all() if not each.manifest.is_builtin]
    assert own == ["built", "lone", "one", "real"]
    found = gather(tmp_path, ())
    assert sorted(json.loads(each["manifest"])["id"] for each in found.agents) == own
    assert (found.problems, "canary" in str(found.agents)) == ([], False)


def test_a_source_on_the_path_that_is_not_utf_8_is_told_of(tmp_path):
    (tmp_path / "a.py").write_text(f"# café\n{CLASS}", "cp1252")
    warnings = []
    AgentsPath([tmp_path], warnings.append).resolve_all()
    assert ["a.py is not UTF-8 text" in each for each in warnings] == [True]


def test_a_source_of_blank_lines_is_read_to_its_end(tmp_path):
    assert read(tmp_path, "a.py", "\n" * 900_000 + "execute = 1") == []
