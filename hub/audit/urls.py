from django.urls import path

from hub.audit import api, views

urlpatterns = [
    path("orgs/<slug:org>/settings/audit/", views.audit_log, name="audit_log"),
    path("v1/audit/get", api.get_events),
]
