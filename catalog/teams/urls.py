from django.urls import path

from catalog.teams import api

urlpatterns = [
    path("v1/teams/publish", api.publish),
    path("v1/teams/validate", api.validate),
    path("v1/teams/get", api.get),
    path("v1/teams/get_by_id", api.get_by_id),
    path("v1/teams/get_versions", api.get_versions),
    path("v1/teams/download", api.download),
    path("v1/teams/diff", api.diff),
    path("v1/teams/delete_version", api.delete_version),
    path("v1/teams/delete", api.delete),
    path("v1/orgs/<slug:slug>/team.schema.json", api.schema, name="team_schema"),
]
