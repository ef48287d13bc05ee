"""The agent page, a view for each of its tabs."""

import json
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from catalog.agents import queries
from catalog.agents.models import AgentVersion
from catalog.findings import findings
from catalog.refusals import within_limits
from catalog.teams.uses import team_counts
from cliq.core import documents
from cliq.core.diff import compare
from cliq.core.phases.notices import notice_example, sends_notices
from cliq.core.phases.operations import operations_of
from hub.access.permissions import Permission
from hub.orgs.models import Org, Realm
from hub.orgs.queries import optional_realm
from hub.web.pages import POST, OrgRequest, org_page, repeatable


def agent_url(org: Org, version: AgentVersion, realm: Realm | None = None) -> str:
    return reverse("agent", args=[org.slug, version.agent.name]) + _query(version, realm)


def chosen_realm(request: OrgRequest) -> Realm | None:
    slug = request.GET.get("realm")
    return optional_realm(request.access, slug=slug)


def shown_version(request: OrgRequest, name: str) -> AgentVersion:
    return queries.get_version(request.access.org, name, request.GET.get("version"))


def render_tab(
    request: OrgRequest, template: str | list[str], version: AgentVersion, **context: Any
) -> HttpResponse:
    """Render a template that extends `agents/agent.html`."""
    realm, only = chosen_realm(request), None if version.is_latest else version.version
    frame = {
        "version": version,
        "agent": version.agent,
        "spec": version.spec,
        "history": list(queries.history_of(version.agent)),
        "shadows": queries.shadows_builtin(version.agent),
        "team_count": team_counts(request.access.org, only).get(version.agent.key, 0),
        "chosen_realm": realm,
        "pin": _query(version, None),
        "kept": _query(version, realm),  # by every link to another of its tabs
    }
    return render(request, template, {**frame, **context})


@org_page(Permission.READ)
def overview(request: OrgRequest, name: str) -> HttpResponse:
    version = shown_version(request, name)
    first = next(iter(operations_of(version.spec, version.named_as).values()))
    phase_yaml = first.example_yaml() if first.phase_types else None
    notice_yaml = notice_example(version.spec) if sends_notices(version.spec) else None
    examples = {"phase_yaml": phase_yaml, "notice_yaml": notice_yaml}
    templates = [f"formats/{version.format}.html", "formats/foreign.html"]
    return render_tab(request, templates, version, **examples)


@org_page(Permission.READ)
def actions(request: OrgRequest, name: str) -> HttpResponse:
    version = _runnable_version(request, name)
    operations = list(operations_of(version.spec, version.named_as).values())
    return render_tab(request, "agents/actions.html", version, operations=operations)


@org_page(Permission.READ, POST)
@repeatable
def try_action(request: OrgRequest, name: str) -> HttpResponse:
    version = _runnable_version(request, name)
    operation = queries.get_operation(version, request.POST.get("action", ""))
    text = request.POST.get("phase", "")
    with within_limits():
        checked = operation.check(documents.read(text))
    context = {"checked": checked, "findings": findings(checked.problems, {None: text})}
    return render(request, "agents/tried.html", context)


@org_page(Permission.READ)
def explorer(request: OrgRequest, name: str) -> HttpResponse:
    return render_tab(request, "agents/explorer.html", _runnable_version(request, name))


@org_page(Permission.READ)
def versions(request: OrgRequest, name: str) -> HttpResponse:
    org, version = request.access.org, shown_version(request, name)
    new = queries.get_version(org, name, request.GET.get("to") or version.version)
    if wanted := request.GET.get("from"):
        old: AgentVersion | None = queries.get_version(org, name, wanted)
    else:
        old = version.agent.versions.filter(rank__lt=new.rank).order_by("-rank").first()
    changes = compare(old.spec, new.spec) if old else []
    return render_tab(request, "agents/versions.html", version, old=old, new=new, changes=changes)


@org_page(Permission.READ)
def manifest(request: OrgRequest, name: str) -> HttpResponse:
    version = shown_version(request, name)
    text = json.dumps(version.manifest, indent=2, ensure_ascii=False)
    templates = [f"formats/{version.format}_manifest.html", "agents/manifest.html"]
    return render_tab(request, templates, version, text=text)


def _query(version: AgentVersion, realm: Realm | None) -> str:
    query = {"realm": realm and realm.slug, "version": not version.is_latest and version.version}
    return f"?{urlencode({name: text for name, text in query.items() if text})}".removesuffix("?")


def _runnable_version(request: OrgRequest, name: str) -> AgentVersion:
    return queries.require_operations(shown_version(request, name))
