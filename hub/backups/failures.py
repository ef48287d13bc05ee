"""Wording what can fail around a backup or a restore."""

from collections.abc import Iterator
from contextlib import contextmanager

from botocore.exceptions import BotoCoreError, ClientError
from django.core.management import CommandError
from django.db import Error as DatabaseFailure


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except DatabaseFailure as error:
        raise CommandError(f"The database failed: {error}") from None
    except (BotoCoreError, ClientError) as error:
        raise CommandError(f"The artifact store failed: {error}") from None
    except OSError as error:
        raise CommandError(str(error)) from None
