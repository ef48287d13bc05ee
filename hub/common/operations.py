"""A migration operation for many changes at once. Released migrations rely on what it does."""

from typing import Any

from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations import SeparateDatabaseAndState
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState


class Batch(SeparateDatabaseAndState):
    """Runs the same SQL as its operations would alone, in a fraction of the time.

    After each operation, Django rebuilds the class of every related model, which here is nearly
    all of them. This rebuilds only the one that changed. So it is not for renames, changes to a
    primary key, models with a many-to-many field, or data.
    """

    def __init__(self, *operations: Operation) -> None:
        super().__init__(database_operations=operations, state_operations=operations)

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        vars(state).pop("apps", None)  # a cached property, which is built again when it is needed
        super().state_forwards(app_label, state)

    def database_forwards(
        self,
        app_label: str,
        schema_editor: BaseDatabaseSchemaEditor,
        from_state: ProjectState,
        to_state: ProjectState,
    ) -> None:
        before = from_state
        for operation in self.database_operations:
            after = before.clone()
            apps = after.apps
            del after.apps
            operation.state_forwards(app_label, after)
            name = _model_name(operation)
            apps.unregister_model(app_label, name)
            apps.render_multiple([after.models[app_label, name]])
            after.apps = apps
            operation.database_forwards(app_label, schema_editor, before, after)
            before = after


def _model_name(operation: Any) -> str:
    return str(getattr(operation, "model_name", None) or operation.name).lower()
