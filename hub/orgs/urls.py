from django.urls import path

from hub.orgs import api, views

urlpatterns = [
    path("", views.home, name="home"),
    path("orgs/<slug:org>/", views.org_home, name="org"),
    path("v1/orgs/get", api.get_orgs),
    path("v1/realms/get", api.get_realms),
    path("v1/realms/create", api.create_realm),
]
