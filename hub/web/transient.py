"""Failures that pass: an outage, a full disk, or a race. Callers are told to try again."""

import errno
import logging
import sqlite3
from traceback import walk_tb

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import DatabaseError, IntegrityError, InterfaceError, OperationalError
from psycopg.errors import DeadlockDetected, DiskFull

from hub.common.errors import UnavailableError

logger = logging.getLogger(__name__)

_SQLITE_FULL = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)


def as_unavailable(error: BaseException) -> UnavailableError | None:
    """A 503 even for a lost race, since a daemon would set aside a report that got a 409."""
    if _is_lost_race(error):
        logger.warning("A request lost a race: %s", error, exc_info=error)
        message = "Another request changed the same things at that moment. Try again."
        return UnavailableError(message, headers={"Retry-After": "1"})
    if _is_full_disk(error):
        logger.error("The Hub's disk is full: %s", error)
        message = "The Hub's disk is full. Try again once its operator has made room."
        return UnavailableError(message, headers={"Retry-After": "10"})
    if isinstance(error, OperationalError | InterfaceError):
        return _outage("its database", error)
    if settings.REDIS_URL and _is_redis_outage(error):
        return _outage("Redis", error)
    return None


def _is_lost_race(error: BaseException) -> bool:
    """A deadlock's victim, or a request that had read a row which was then deleted."""
    if isinstance(error, ObjectDoesNotExist):
        return _was_known_to_exist(error)
    if isinstance(error, IntegrityError):
        return "foreign key" in str(error).lower()
    is_unsaved = isinstance(error, DatabaseError) and "did not affect any rows" in str(error)
    return is_unsaved or isinstance(error.__cause__, DeadlockDetected)


def _was_known_to_exist(error: ObjectDoesNotExist) -> bool:
    """Whether our code read a row again or followed its foreign key, and did not look one up.

    A `get` that finds nothing is a bug. So is an empty relation, which is an `AttributeError` too.
    """
    called = ""  # the function by which the ORM was last entered
    for frame, _ in walk_tb(error.__traceback__):
        is_orm = frame.f_globals.get("__name__", "").startswith("django.db.")
        called = (called or frame.f_code.co_name) if is_orm else ""
    return called in ("refresh_from_db", "__get__") and not isinstance(error, AttributeError)


def _is_full_disk(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    cause = error.__cause__
    return isinstance(cause, DiskFull) or getattr(cause, "sqlite_errorcode", 0) in _SQLITE_FULL


def _is_redis_outage(error: BaseException) -> bool:
    import redis  # 6 MB, which a Hub without Redis is spared

    return isinstance(error, redis.ConnectionError | redis.TimeoutError)


def _outage(service: str, error: BaseException) -> UnavailableError:
    logger.error("The Hub cannot reach %s: %s", service, error)
    message = f"The Hub cannot reach {service}. Try again shortly."
    return UnavailableError(message, headers={"Retry-After": "5"})
