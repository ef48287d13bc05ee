"""Starting a connection test, and ending it."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from catalog.agents.models import AgentVersion
from cliq.core.settings.servers import SERVER_NAME
from cliq.core.wording import quote
from cliq.protocol.commands import TEST_SECONDS, CommandResponse, StartTest
from cliq.protocol.daemons import MAX_TOOL_DESCRIPTION, ConnectionReport
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.audit import actions as audit
from hub.audit.models import AuditAction
from hub.common.errors import NotFoundError, RateLimitedError
from hub.orgs.models import Realm
from runs.connections import outcomes, servers
from runs.connections.choosing import PATIENCE, Choice, UntestableError, choose
from runs.connections.models import MAX_MESSAGE_LENGTH, ConnectionTest
from runs.connections.stamps import Stamps
from runs.daemons.models import Daemon
from runs.dispatch import delivery
from runs.dispatch.models import Command
from runs.reports.redaction import redactor_for

MAX_PENDING = 10  # in one realm
KEPT_FOR = timedelta(days=7)

State = ConnectionTest.State


def start_test(
    access: Access, version: AgentVersion, realm: Realm, server: str = ""
) -> ConnectionTest:
    """Of the agent, or of one of its MCP servers. One that no daemon can make fails at once."""
    access.require(Permission.TEST_AGENTS)
    access.require_use_of(realm)
    if server and not SERVER_NAME.fullmatch(server):
        raise NotFoundError(f"No MCP server can be named {quote(server)}.")
    test = ConnectionTest(realm=realm, agent=version.agent.key, server=server)
    user = access.actor.user
    with transaction.atomic():
        realm.lock()  # so that the limit holds, and no daemon is removed meanwhile
        try:
            _ask(test, choose(version, realm, user.id if user else None, server))
        except UntestableError as error:
            test.state, test.message = State.FAILED, str(error)
        test.save(force_insert=True)
        about = {"realm": realm.slug, "daemon": test.daemon_name}
        about |= {"server": server} if server else {}
        audit.record(access, AuditAction.AGENT_TEST, version.agent, **about)
    return test


def take_report(daemon: Daemon, test: ConnectionTest, report: ConnectionReport) -> None:
    """Only a test's first ending counts."""
    hide = redactor_for(daemon.org_id, daemon.realm_id).text
    message = hide(report.message)
    test.tools = [
        {"name": hide(each.name), "description": hide(each.description)[:MAX_TOOL_DESCRIPTION]}
        for each in report.tools
    ]
    with transaction.atomic():
        is_first = _end(test, State.PASSED if report.passed else State.FAILED, message)
        if not is_first or report.is_outdated:
            return
        if test.server:
            servers.keep(daemon, test)
        else:
            outcomes.keep(daemon, test.agent, test.hub_stamp, passed=report.passed, message=message)


def fail_lost_tests(tests: QuerySet[ConnectionTest]) -> None:
    """Fail those of which no report will come. That says nothing of the agent's values."""
    for test in tests.filter(state=State.PENDING).select_related("daemon", "command"):
        if fate := _fate_of_daemon(test):
            with transaction.atomic():
                _end(test, State.FAILED, f"The daemon `{test.daemon_name}` {fate}")


def forget_old_tests() -> None:
    ConnectionTest.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def _ask(test: ConnectionTest, choice: Choice) -> None:
    if test.realm.connection_tests.filter(state=State.PENDING).count() >= MAX_PENDING:
        raise RateLimitedError(
            f"The realm `{test.realm}` has {MAX_PENDING} tests going on. Wait for one to end.",
            headers={"Retry-After": "5"},
        )
    daemon = choice.daemon
    test.daemon, test.daemon_name, test.instance_id = daemon, daemon.name, daemon.instance_id
    test.needs_json = choice.needs.to_text()
    test.hub_stamp = Stamps(test.realm, [test.agent]).on_hub(test.agent, test.server)
    command = StartTest(
        test_id=test.id, agent=test.agent, version=choice.version, server=test.server
    )
    test.command = delivery.send(daemon, command)


def _end(test: ConnectionTest, state: State, message: str) -> bool:
    """Whether it was still pending. Its command goes, so that no secret is sent for it later."""
    pending = ConnectionTest.objects.filter(id=test.id, state=State.PENDING)
    test.state, test.message = state, message[:MAX_MESSAGE_LENGTH]
    was_pending = pending.update(state=state, message=test.message, tools=test.tools, needs_json="")
    Command.objects.filter(test=test).delete()
    return bool(was_pending)


def _fate_of_daemon(test: ConnectionTest) -> str | None:
    daemon, command = test.daemon, test.command
    if daemon is None or command is None:
        return "was removed during the test."
    if not daemon.is_online or daemon.instance_id != test.instance_id:
        return "stopped during the test."
    status = command.status_code or 200
    if why := CommandResponse(
        command_id=command.id, status_code=status, body=command.answer
    ).refusal:
        return f"refused the test: {why}"
    is_overdue = timezone.now() > test.created_at + timedelta(seconds=TEST_SECONDS) + PATIENCE
    if is_overdue or daemon.is_silent_for(PATIENCE):
        return "did not answer. Check that `cliqd` is running on its machine."
    return None
