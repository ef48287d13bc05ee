"""The docs name only pages, headings, source files, commands and options that exist."""

import re
import shlex
from functools import cache
from itertools import takewhile

import pytest
import typer.main
from django.core.management import get_commands, load_command_class

from cliq.cli import app as cliq
from cliq.daemon.cli import app as cliqd
from cliq.protocol.features import Feature
from tests.support.docs import DOCS, PAGES, ROOT, blocks, code_spans, name_of, tokens

# `runs/check` is a route, so a path in runs/ counts only if it ends in `.py` or a slash.
SOURCE_PATH = re.compile(
    r"(?<![\w./@>-])"
    r"(?:(?:catalog|cliq|examples|hub|templates|tests|tools)/[\w./-]*[\w/]|runs/[\w/]+(?:\.py|/))"
    r"(?=[`\s])"
)
# Where a command's name can stand: first, after an operator, or as what another program starts.
COMMAND = re.compile(
    r"(?:^|&& |\| |\$\(|run: |exec hub |ExecStart=\S*/)(?:[A-Z_]+=\S+ )*"
    r"((?:cliq|cliqd|cliq-hub)(?: .*|$))",
    re.MULTILINE,
)
OPTION = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")

each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def anchors(page):
    """The ids that GitHub gives to a page's headings."""
    titles = (
        tokens(page)[place + 1].content
        for place, token in enumerate(tokens(page))
        if token.type == "heading_open"
    )
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """Each relative link or image, as the file that it leads to and its anchor."""
    for token in tokens(page):
        for child in token.children or []:
            address = child.attrGet("href") or child.attrGet("src")
            if address and ":" not in address:
                path, _, anchor = address.partition("#")
                yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]

    assert broken == []


@each_page
def test_named_source_files_exist(page):
    missing = [path for path in SOURCE_PATH.findall(page.read_text()) if not (ROOT / path).exists()]

    assert missing == []


def test_the_index_lists_every_page():
    index = DOCS / "README.md"

    assert set(DOCS.rglob("*.md")) - {index, *(target for target, _ in links(index))} == set()


def test_the_protocol_page_lists_every_feature():
    page = (DOCS / "reference/protocol.md").read_text()
    assert [feature for feature in Feature if f"\n| `{feature}` |" not in page] == []


@cache
def program(name):
    return typer.main.get_command({"cliq": cliq, "cliqd": cliqd}[name])


def command_for(name, *words):
    """The command that the first words lead to, and the other words."""
    command, rest = program(name), list(words)
    while rest and rest[0] in getattr(command, "commands", {}):
        command = command.commands[rest.pop(0)]
    return command, rest


def options_of(command):
    names = (name for each in command.params for name in (*each.opts, *each.secondary_opts))
    return {name for name in names if name.startswith("-")} | {"--help"}


def leaves(command, name):
    if not hasattr(command, "commands"):
        yield name, command
    for word, below in getattr(command, "commands", {}).items():
        if not below.hidden:
            yield from leaves(below, f"{name} {word}")


def hub_parser(name):
    return load_command_class(get_commands()[name], name).create_parser("cliq-hub", name)


def typed_commands(page):
    """The words of each command of ours in the page's code blocks."""
    for block in blocks(page):
        if block.language not in ("sh", "yaml", "ini"):
            continue
        text = re.sub(r" 2>&1", "", "\n".join(block.lines))
        while found := COMMAND.search(text):
            lexer = shlex.shlex(found[1], posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            yield list(takewhile(lambda word: word[:1] not in tuple("&|<>;)"), lexer))
            text = text[found.start(1) + 1 :]


def test_commands_are_found_wherever_a_block_has_them(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```sh\nA=b cliq run 'a b' \\\n -f && cliqd  # why\ncat x | cliq import - > y\n```"
    )

    assert list(typed_commands(page)) == [
        ["cliq", "run", "a b", "-f"],
        ["cliqd"],
        ["cliq", "import", "-"],
    ]


@each_page
def test_commands_in_code_blocks_parse(page):
    for name, *words in typed_commands(page):
        if name == "cliq-hub":
            hub_parser(words[0]).parse_args(words[1:])
            continue
        command, rest = command_for(name, *words)
        assert not hasattr(command, "commands"), words
        if "--schema" not in rest:  # which would print, and exit
            command.make_context(name, rest)


@each_page
def test_commands_and_options_in_sentences_exist(page):
    unknown = []
    for span in filter(re.compile(r"(cliq|cliqd|cliq-hub) ").match, code_spans(page)):
        name, *words = span.split()
        if name != "cliq-hub":
            command, rest = command_for(name, *words)
            known = options_of(command)
            if hasattr(command, "commands") and rest and re.fullmatch("[a-z][a-z-]*", rest[0]):
                unknown.append(span)
        elif words[0].islower():
            known = set(OPTION.findall(hub_parser(words[0]).format_help()))
        else:
            continue
        unknown += [f"{option} in {span}" for option in set(OPTION.findall(span)) - known]

    assert unknown == []


@pytest.mark.parametrize(("name", "page"), [("cliq", "cli.md"), ("cliqd", "daemon.md")])
def test_the_reference_has_every_command_and_option(name, page):
    text = (DOCS / "reference" / page).read_text()
    commands = dict(leaves(program(name), name))
    options = {option for command in commands.values() for option in options_of(command)}
    long_options = {option for option in options if option.startswith("--")} - {"--help"}

    assert [each for each in commands if f"`{each}" not in text] == []
    assert long_options - set(OPTION.findall(text)) == set()
