"""Print what programs can rely on: routes and fields, commands and flags, variables and the SDK.

Run this file in the release's checkout, with its Python and `PYTHONPATH=.`, and keep the output as
surface.json beside its samples. Each entry is a list of facts that later releases must also have.
A fact that starts with `!` is a demand on the caller, which they may drop but not add.
"""

import inspect
import json
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import django
import typer
from django.core.management import get_commands, load_command_class

import cliq.sdk

ROOT = Path(cliq.sdk.__file__).parents[2]
Entries = Iterator[tuple[str, list[str]]]
_NODE = """
const sdk = await import(process.argv[1]), found = {};
for (const [name, value] of Object.entries(sdk)) {
  found[name] = [];
  for (let at = value.prototype; at && at !== Object.prototype; at = Object.getPrototypeOf(at))
    found[name].push(...Object.getOwnPropertyNames(at));
}
console.log(JSON.stringify(found));
"""


def surface() -> dict[str, list[str]]:
    from cliq.cli import app as client
    from cliq.daemon.cli import app as daemon

    entries = [
        *_routes(),
        *_commands("cliq", typer.main.get_command(client)),
        *_commands("cliqd", typer.main.get_command(daemon)),
        *_hub_commands(),
        *_variables(),
        *_python_sdk(),
    ]
    return {name: sorted(set(facts)) for name, facts in entries}


def node_surface() -> dict[str, list[str]]:
    command = ["node", "--input-type=module", "-e", _NODE, (ROOT / "cliq/sdk/index.mjs").as_uri()]
    found = json.loads(subprocess.check_output(command))
    return {f"node {name}": sorted(set(members)) for name, members in found.items()}


def _routes() -> Entries:
    from drf_spectacular.generators import SchemaGenerator

    document = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    schemas = document["components"]["schemas"]

    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            facts = []
            for parameter in operation.get("parameters", []):
                facts += [parameter["name"], *[f"!{parameter['name']}"] * ("required" in parameter)]
            replies = operation["responses"].items()
            bodies = [(status, reply) for status, reply in replies if status.startswith("2")]
            for at, body in [("in", operation.get("requestBody", {})), *bodies]:
                for content in body.get("content", {}).values():
                    facts += _fields(schemas, content.get("schema", {}), at, at == "in")
            yield f"{method.upper()} {path}", facts


def _fields(
    schemas: Any, schema: Any, at: str, is_sent: bool, within: tuple[str, ...] = ()
) -> Iterator[str]:
    """Such as `in.name:string`. A reply's field that is always there also has a `*`."""
    if (name := schema.get("$ref", "").rpartition("/")[2]) and name not in within:
        yield from _fields(schemas, schemas[name], at, is_sent, (*within, name))
    for part in (part for key in ("allOf", "anyOf", "oneOf") for part in schema.get(key, [])):
        yield from _fields(schemas, part, at, is_sent, within)
    if "items" in schema:
        yield from _fields(schemas, schema["items"], f"{at}[]", is_sent, within)
    elif "type" in schema and "properties" not in schema:
        kinds = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
        yield from (f"{at}:{kind}" for kind in kinds if kind != "null")
    if is_sent:
        yield from (f"{at}={choice}" for choice in schema.get("enum", []))
    for key, inner in schema.get("properties", {}).items():
        yield from _fields(schemas, inner, f"{at}.{key}", is_sent, within)
        if key in schema.get("required", []):
            yield f"!{at}.{key}" if is_sent else f"{at}.{key}*"


def _commands(name: str, command: Any) -> Entries:
    facts = []
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        names = [*each.opts, *each.secondary_opts]
        if each in arguments:
            names = [f"argument {arguments.index(each) + 1}"]
        facts += [*names, *[f"!{names[0]}"] * each.required]
    yield name, facts
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def _hub_commands() -> Entries:
    for name, app in get_commands().items():
        if app in ("hub", "catalog", "runs"):
            usage = load_command_class(app, name).create_parser("", name).format_usage()
            yield f"cliq-hub {name}", re.findall(r"--[a-z-]+", usage)


def _variables() -> Entries:
    name = re.compile(r"\b(?:CLIQ_|HUB_|DATABASE_URL|REDIS_URL|EMAIL_URL)[A-Z0-9_]*")
    packages = ("cliq", "hub", "catalog", "runs")
    sources = (path for package in packages for path in (ROOT / package).rglob("*.py"))
    yield "variables", name.findall("\n".join(path.read_text("utf-8") for path in sources))


def _python_sdk() -> Entries:
    for name in cliq.sdk.__all__:
        kind = getattr(cliq.sdk, name)
        own = [base for base in kind.__mro__ if base.__module__.startswith("cliq.")]
        members = {key for base in own for key in (*vars(base), *inspect.get_annotations(base))}
        public = sorted(key for key in members if not key.startswith("_"))
        yield f"python {name}", public
        for key in public:
            if inspect.isfunction(method := getattr(kind, key, None)):
                facts = []
                for place, each in enumerate(inspect.signature(method).parameters.values()):
                    facts.append(
                        each.name if each.kind is each.KEYWORD_ONLY else f"{place} {each.name}"
                    )
                    facts += [f"!{each.name}"] * (each.default is each.empty)
                yield f"python {name}.{key}", facts


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hub.settings")
    django.setup()
    listed = sorted((surface() | node_surface()).items())
    lines = (
        f"{json.dumps(name)}: {json.dumps(facts, separators=(',', ':'))}" for name, facts in listed
    )
    print("{", ",\n".join(lines), "}", sep="\n")
