"""The Daemons tab."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render

from cliq.core.release import VERSION
from cliq.protocol.states import UNFINISHED
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.client.install import install_command
from hub.common.addresses import hub_url
from hub.common.errors import NotFoundError
from hub.common.paging import paginate
from hub.tokens.models import Token
from hub.tokens.queries import only_live
from hub.web.pages import FORM, POST, OrgRequest, is_htmx, org_page
from runs.daemons import actions
from runs.daemons.draining import attach_drains
from runs.daemons.models import Daemon
from runs.daemons.queries import daemons_of
from runs.history.models import Run

_MOST_RUNS = 50


@org_page(Permission.READ)
def daemons(request: OrgRequest) -> HttpResponse:
    page = paginate(_described(request.access), cursor=request.GET.get("cursor"))
    attach_drains(page.items)
    if is_htmx(request):
        return render(request, "runs/live.html", {"page": page, "part": "daemons/rows.html"})
    url = hub_url(request)
    which = f" --org {request.access.org.slug}" if len(request.actor.accesses) > 1 else ""
    context = {
        "page": page,
        "install_command": install_command(request),
        "personal_command": f"cliq login --hub {url} && cliqd{which}",
        "shared_command": f"CLIQ_DAEMON_TOKEN=cliq_dt_… cliqd --hub {url}",
    }
    return render(request, "daemons/list.html", context)


@org_page(Permission.READ)
def daemon(request: OrgRequest, daemon_id: UUID) -> HttpResponse:
    found = _get(request.access, daemon_id)
    attach_drains([found])
    context = {
        "daemon": found,
        "may_drain": actions.may_drain(request.access, found),
        "runs": _unfinished(found.runs.all())[:_MOST_RUNS],
        "may_remove": actions.may_remove(request.access, found),
        "install_command": install_command(request),
        "hub_version": VERSION,
    }
    if is_htmx(request):
        return render(request, "runs/live.html", {**context, "part": "daemons/overview.html"})
    return render(request, "daemons/daemon.html", context)


@org_page(Permission.PAIR_DAEMONS, POST)
def drain(request: OrgRequest, daemon_id: UUID) -> HttpResponse:
    actions.drain_daemon(request.access, _get(request.access, daemon_id))
    return redirect("daemon", request.access.org.slug, daemon_id)


@org_page(Permission.PAIR_DAEMONS, POST)
def resume(request: OrgRequest, daemon_id: UUID) -> HttpResponse:
    found = _get(request.access, daemon_id)
    actions.resume_daemon(request.access, found)
    messages.success(request, f"The daemon `{found}` takes runs again.")
    return redirect("daemon", request.access.org.slug, daemon_id)


@org_page(Permission.PAIR_DAEMONS, FORM)
def remove(request: OrgRequest, daemon_id: UUID) -> HttpResponse:
    found = _get(request.access, daemon_id)
    if request.method == "POST":
        actions.remove_daemon(request.access, found)
        messages.success(request, f"Removed the daemon `{found}`.")
        return redirect("daemons", request.access.org.slug)
    actions.require_removable(request.access, found)
    doomed = _unfinished(Run.objects.filter(bound_to=found))
    context = {"daemon": found, "runs": doomed[:_MOST_RUNS], "count": doomed.count()}
    return render(request, "daemons/remove.html", context)


def _described(access: Access) -> QuerySet[Daemon]:
    is_paired = Exists(only_live(Token.objects.filter(id=OuterRef("token"))))
    return (
        daemons_of(access).select_related("realm", "owner", "token").annotate(is_paired=is_paired)
    )


def _get(access: Access, daemon_id: UUID) -> Daemon:
    found = _described(access).filter(id=daemon_id).first()
    if found is None:
        raise NotFoundError(f"{access.org.slug} has no such daemon.")
    return found


def _unfinished(runs: QuerySet[Run]) -> QuerySet[Run]:
    outermost = runs.filter(state__in=UNFINISHED).exclude(root__isnull=False)
    return outermost.defer("inputs", "requirement").order_by("-created_at")
