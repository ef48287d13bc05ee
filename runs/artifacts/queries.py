"""Reading artifacts."""

from uuid import UUID

from django.db.models import QuerySet

from hub.access.actors import Actor
from hub.common.errors import NotFoundError
from runs.artifacts.models import Artifact
from runs.callers import readable_runs
from runs.history.models import Run


def artifacts_of(run: Run, *, phase: str = "", include_records: bool = True) -> QuerySet[Artifact]:
    """Oldest first, without the records' content."""
    artifacts = run.artifacts.defer("content").order_by("created_at", "id")
    if phase:
        artifacts = artifacts.filter(phase=phase)
    return artifacts if include_records else artifacts.filter(source=Artifact.Source.FILE)


def get_artifact(actor: Actor, artifact_id: UUID) -> Artifact:
    artifact = Artifact.objects.filter(id=artifact_id).first()
    if artifact is None or not readable_runs(actor).filter(id=artifact.run_id).exists():
        raise NotFoundError("There is no such artifact.")
    return artifact
