"""A realm's entities, the index of their fields, and the writes that have been taken."""

import json
from typing import Any

from django.db import models
from django.utils import timezone

from cliq.core.cortex import MAX_NAME_LENGTH, text_of
from hub.common.models import Row
from hub.orgs.models import Realm
from runs.history.models import Run


class Entity(Row):
    realm = models.ForeignKey(Realm, models.CASCADE, related_name="entities", db_index=False)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    key = models.CharField(max_length=32)  # of its name and `data.id`; without one, of its own
    data_json = models.TextField()

    # Of the latest write.
    written_at = models.DateTimeField(default=timezone.now)
    written_by = models.TextField()  # it stays when the run is deleted
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    phase = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "entities"
        constraints = [models.UniqueConstraint(fields=["realm", "key"], name="entity_once_per_key")]
        indexes = [
            models.Index(fields=["realm", "created_at", "id"], name="entity_by_age"),
            models.Index(fields=["realm", "name", "created_at", "id"], name="entity_by_name"),
            models.Index(fields=["realm", "written_at", "id"], name="entity_by_write"),
        ]

    def __str__(self) -> str:
        own_id = self.data.get("id")
        if own_id is None:
            return self.name
        is_plain = isinstance(own_id, str) and own_id.isprintable()
        return f"{self.name} {(own_id if is_plain else text_of(own_id))[:50]}"

    @property
    def data(self) -> dict[str, Any]:
        return dict(json.loads(self.data_json))

    @property
    def indented(self) -> str:
        return json.dumps(self.data, ensure_ascii=False, indent=2)


class EntityTerm(models.Model):
    """One field of an entity's data, as a digest of the realm, the field's name and its value."""

    entity = models.ForeignKey(Entity, models.CASCADE, related_name="terms")
    digest = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest", "entity"], name="term_once")]

    def __str__(self) -> str:
        return self.digest


class EntityWrite(Row):
    """It outlives its entity, so that a late repeat cannot bring that back."""

    realm = models.ForeignKey(Realm, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=32)  # of the writer and its `tx_id`
    entity_id = models.UUIDField()
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["realm", "digest"], name="write_once")]

    def __str__(self) -> str:
        return self.digest
