"""Giving a daemon's runs to only one of the processes that have its id, as cloned machines do."""

from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from cliq.protocol.commands import Ping
from cliq.protocol.daemons import ID_IN_USE, Registration
from hub.common.errors import ConflictError, UnavailableError
from hub.tokens.models import Token
from runs.daemons.models import Daemon
from runs.dispatch import delivery

PATIENCE = timedelta(seconds=4)  # for the answer to a ping
_BETWEEN_POLLS = timedelta(seconds=1)


def require_id_free(token: Token, newcomer: Registration) -> None:
    """A restart and a copy look alike, so the Hub pings the instance that has the id.

    The ping must be committed though this raises, so call it outside any transaction.
    """
    if newcomer.instance_id is None:
        return
    others = token.daemons.exclude(instance_id=None).exclude(instance_id=newcomer.instance_id)
    if (daemon := others.filter(key=newcomer.daemon_id, is_online=True).first()) is None:
        return
    pings = daemon.commands.filter(path=Ping.path, body__challenger=str(newcomer.instance_id))
    ping = pings.first()
    if ping and ping.answered_at:
        raise _in_use()
    if daemon.is_silent_for(_BETWEEN_POLLS) and not (ping and ping.delivery_count):
        return
    ping = ping or delivery.send(daemon, Ping(challenger=newcomer.instance_id))
    if timezone.now() < ping.created_at + PATIENCE:
        raise UnavailableError("The Hub is checking whether another cliqd has this daemon's id.")


def require_current(daemon: Daemon, instance_id: UUID | None) -> None:
    if not is_current(daemon, instance_id):
        raise _in_use()


def is_current(daemon: Daemon, instance_id: UUID | None) -> bool:
    """One that was too slow to answer has lost the id. A local run names no instance."""
    return instance_id is None or daemon.instance_id in (None, instance_id)


def _in_use() -> ConflictError:
    message = "Another cliqd has this daemon's id, as happens when a CLIQ_HOME is copied."
    return ConflictError(message, code=ID_IN_USE)
