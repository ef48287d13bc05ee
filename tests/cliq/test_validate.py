"""`cliq agent validate`."""

import pytest

from tests.support.manifests import manifest_text

YAML = "name: tally\nversion: 1.10\ndescription: no\nentry: a.py\nagent_type: exec\n"


@pytest.mark.parametrize("target", ["tally", "./tally", "tally/", "tally/manifest.json"])
def test_a_folder_or_file_is_checked_with_no_hub(cliq, target):
    cliq.add_agent("tally")
    result = cliq.run("agent", "validate", target)
    assert result.stdout == "tally 1.0.0 in tally/manifest.json is valid.\n"


def test_problems_print_as_a_compilers_do(cliq):
    text = manifest_text(agent_type="conector", env="HOME").replace("  ", "\t")
    cliq.write("manifest.json", "\ufeff" + text.replace("\n", "\r\n"))
    result = cliq.run("agent", "validate", ".", exits=1)
    assert result.stdout.splitlines() == [
        "manifest.json:6:16: error: `agent_type` cannot be `conector`. [invalid_choice]",
        '    6 |   "agent_type": "conector",',
        "      |                 ^",
        "  fix: Did you mean `connector`?",
        "",
        "manifest.json:7:9: error: `env` must be a list, not text. [wrong_type]",
        '    7 |   "env": "HOME"',
        "      |          ^",
        "  fix: Write it as a list: `[ … ]`.",
        "",
    ]
    assert result.stderr == "error: manifest.json has 2 errors.\n"


def test_the_marker_allows_for_wide_and_escaped_characters(cliq):
    cliq.write("m.yml", "a: 日本\x1b[2J")
    _, source, marker, *_ = cliq.run("agent", "validate", "m.yml", exits=1).stdout.splitlines()
    assert (source, marker) == ("    1 | a: 日本\\x1b[2J", "      |        ^")


def test_a_warning_refuses_nothing(cliq):
    cliq.write("tally/manifest.yaml", YAML)
    last = cliq.run("agent", "validate", "tally").stdout.splitlines()[-1]
    assert last == "tally 1.10 in tally/manifest.yaml is valid, with 1 warning."


def test_json_gives_the_verdict_and_each_place(cliq):
    cliq.add_agent("tally", entry="")
    verdict = cliq.json("agent", "validate", "tally", exits=1)
    places = [(p["file"], p["line"], p["column"], p["path"]) for p in verdict["problems"]]
    assert (verdict["valid"], places) == (False, [("tally/manifest.json", 5, 12, "entry")])


def test_a_name_means_the_first_on_the_path_even_if_it_is_invalid(cliq):
    cliq.add_agent("home/agents/jira", name="jira", entry="")
    assert "`entry` must not be empty" in cliq.run("agent", "validate", "jira", exits=1).stdout


def test_the_agents_path_beats_a_folder_here_which_beats_a_builtin(cliq):
    cliq.add_agent("git", name="git", version="7.0.0")
    assert cliq.run("agent", "validate", "git").stdout.startswith("git 7.0.0")
    cliq.add_agent("home/agents/git", name="git", version="8.0.0")
    assert cliq.run("agent", "validate", "git").stdout.startswith("git 8.0.0")


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("./gone.json", "Cannot read gone.json: No such file or directory."),
        ("gone", "There is no agent `gone` on the agents path."),
        (".", "There is no manifest.json in"),
        ("utf16.json", "utf16.json is not UTF-8 text."),
        ("big.json", "big.json is larger than the limit of 1 MB."),
    ],
)
def test_what_cannot_be_read_is_explained(cliq, target, message):
    cliq.write("utf16.json", manifest_text().encode("utf-16"))
    cliq.write("big.json", manifest_text(description="x" * 2**20))
    assert message in cliq.run("agent", "validate", target, exits=1).stderr
