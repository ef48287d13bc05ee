from django.urls import path

from runs.cortex import api, views

urlpatterns = [
    path("orgs/<slug:org>/cortex/", views.entities, name="cortex"),
    path("orgs/<slug:org>/cortex/<uuid:id>/delete/", views.delete, name="delete_entity"),
    path("v1/cortex/query", api.query),
    path("v1/cortex/write", api.write),
    path("v1/cortex/delete", api.delete),
]
