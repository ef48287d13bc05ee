"""The Celery app: `celery -A hub.celery worker` and `celery -A hub.celery beat`."""

import os
from typing import Any

from celery import Celery
from celery.signals import setup_logging
from kombu.transport import TRANSPORT_ALIASES

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hub.settings")
TRANSPORT_ALIASES["filesystem"] = "hub.common.spool:Transport"

app = Celery("hub")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@setup_logging.connect
def keep_djangos_logging(**signal: Any) -> None:
    """Celery sets up no logging of its own once this signal has a receiver."""
