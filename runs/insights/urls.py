from django.urls import path

from runs.insights import api, views

urlpatterns = [
    path("v1/insights/get", api.get),
    path("orgs/<slug:org>/insights/", views.insights, name="insights"),
    path("orgs/<slug:org>/insights/csv/", views.export, name="export_insights"),
    path("orgs/<slug:org>/insights/agent/", views.of_agent, name="agent_insights"),
]
