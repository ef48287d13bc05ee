"""Daemons that are alike. A fleet may have thousands, so dispatch looks at one of each kind."""

import json
from hashlib import sha256

from django.db.models import Count, Min, Q, QuerySet

from runs.daemons.models import Daemon
from runs.daemons.queries import ABILITIES, for_dispatch


def note_likeness(daemon: Daemon) -> None:
    """Call it at the end of a transaction that has written any of the daemon's `ABILITIES`."""
    row = Daemon.objects.filter(id=daemon.id)
    abilities = json.dumps(row.values_list(*ABILITIES).first())
    row.update(likeness=sha256(abilities.encode()).hexdigest())


def samples_of(daemons: QuerySet[Daemon], *distinctions: Q) -> list[Daemon]:
    """One for all those that are alike and on the same side of each distinction, by name."""
    sides = {f"side_{at}": each for at, each in enumerate(distinctions)}
    groups = daemons.values("likeness", **sides).annotate(sample=Min("key"), size=Count("*"))
    sizes = dict(groups.values_list("sample", "size"))
    samples = list(for_dispatch(daemons.filter(key__in=sizes)))
    for sample in samples:
        sample.stands_for = sizes[sample.key]
    return samples
