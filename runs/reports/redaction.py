"""The secrets that must not be kept in what a realm's daemons report, and where to look."""

import json
from collections.abc import Iterable
from datetime import timedelta
from functools import lru_cache
from typing import Any, TypeVar
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from cliq.core.redaction import Redactor
from cliq.protocol import evidence, reports
from cliq.protocol.fields import Message, storable
from hub.common.sql import fetch
from hub.encryption.cipher import decrypt, encrypt
from runs.history.models import Run
from runs.reports.models import GivenSecret

GIVEN_SECRETS_KEPT_FOR = timedelta(days=30)  # after a run's end, since reports can come late

# The fields that hold what programs and people wrote. The rest name the parts of a team.
_FREE_TEXT: dict[type[Message], tuple[str, ...]] = {
    reports.RunStart: ("run_name", "inputs", "manifest_yaml"),
    reports.PhaseUpdates: ("phases",),
    reports.PhaseUpdate: ("error",),
    reports.Record: ("name", "content"),
    reports.Activity: ("events",),
    reports.Event: ("event_type", "payload_json"),
    reports.LogChunk: ("chunk", "step"),
    reports.Telemetry: ("models",),
    reports.ModelUsage: ("model",),
    reports.Completion: ("error",),
    reports.NewReview: ("payload", "evidence"),
    evidence.Evidence: ("changes", "checks"),
    evidence.Diff: ("branch", "files", "error"),
    evidence.ChangedFile: ("path", "old_path", "patch"),
    evidence.Check: ("name", "output"),
    reports.Upload: ("name", "description"),
}

# Every report asks it, so it is in SQL. The second column says whether the run was given it.
_SECRETS = """
    SELECT ciphertext, FALSE FROM catalog_settingvalue
    WHERE org_id = %s AND (realm_id IS NULL OR realm_id = %s) AND is_secret
    UNION ALL
    SELECT encrypted_access_token, FALSE FROM catalog_grant
    WHERE org_id = %s AND (realm_id IS NULL OR realm_id = %s)
    UNION ALL
    SELECT ciphertext, TRUE FROM runs_givensecret WHERE run_id = %s
"""

M = TypeVar("M", bound=Message)


def redactor_for(org_id: UUID, realm_id: UUID | None, run: Run | None = None) -> Redactor:
    """Another realm's secrets are left out, or a daemon could test guesses against them."""
    level = (org_id, realm_id)
    rows = fetch(_SECRETS, *level, *level, (run.root_id or run.id) if run else None)
    return _redactor(*_decrypted(frozenset(rows), *settings.ENCRYPTION_KEYS))


def has_free_text(report: reports.Report) -> bool:
    return type(report) in _FREE_TEXT


def redacted(message: M, redactor: Redactor) -> M:
    def clean(name: str) -> Any:
        match value := getattr(message, name):
            case Message():
                return redacted(value, redactor)
            case [Message(), *_]:
                return [redacted(each, redactor) for each in value]
            case str() if isinstance(message, reports.Record) and name == "content":
                return _redacted_record(value, redactor)
        return redactor.value(value)

    if not redactor:
        return message
    return message.model_copy(update={name: clean(name) for name in _FREE_TEXT[type(message)]})


def remember_given(run: Run, secrets: set[str]) -> None:
    """Call it before they leave the Hub. The run may print one after its setting has changed."""
    if secrets:
        root_id = run.root_id or run.id
        known = GivenSecret.objects.filter(run=root_id).values_list("ciphertext", flat=True)
        GivenSecret.objects.bulk_create(
            GivenSecret(run_id=root_id, ciphertext=encrypt(text))
            for text in secrets - _texts(known)
        )


def forget_given_secrets() -> None:
    cutoff = timezone.now() - GIVEN_SECRETS_KEPT_FOR
    GivenSecret.objects.filter(run__completed_at__lt=cutoff).delete()


def _redacted_record(content: str, redactor: Redactor) -> str:
    """JSON is redacted value by value, so that it stays JSON."""
    try:
        value = json.loads(content)
        if (clean := redactor.value(value)) != value:
            content = storable(json.dumps(clean, ensure_ascii=False))
    except (ValueError, RecursionError):
        pass
    return redactor.text(content)


@lru_cache(256)
def _decrypted(rows: frozenset[tuple[str, bool]], *keys: str) -> tuple[frozenset[str], ...]:
    """The secrets that a run was given, and the others."""
    return tuple(
        _texts(ciphertext for ciphertext, is_given in rows if is_given == wanted)
        for wanted in (True, False)
    )


# Apart from `_decrypted`, because each run has ciphertexts of its own for the same secrets.
_redactor = lru_cache(32)(Redactor)


def _texts(ciphertexts: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, map(decrypt, ciphertexts)))
