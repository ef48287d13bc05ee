from django.urls import path

from hub.orgs import api, views

_SETTINGS = "orgs/<slug:org>/settings/"

urlpatterns = [
    path("", views.home, name="home"),
    path("orgs/-/new/", views.new_org, name="new_org"),
    path("orgs/<slug:org>/", views.org_home, name="org"),
    path(_SETTINGS, views.general, name="org_settings"),
    path(f"{_SETTINGS}delete/", views.delete_org, name="delete_org"),
    path(f"{_SETTINGS}realms/", views.realms, name="realms"),
    path(f"{_SETTINGS}realms/<slug:slug>/", views.edit_realm, name="realm"),
    path(f"{_SETTINGS}realms/<slug:slug>/delete/", views.delete_realm, name="delete_realm"),
    path("v1/orgs/get", api.get_orgs),
    path("v1/orgs/create", api.create_org),
    path("v1/orgs/update", api.update_org),
    path("v1/orgs/get_dependants", api.get_org_dependants),
    path("v1/orgs/delete", api.delete_org),
    path("v1/realms/get", api.get_realms),
    path("v1/realms/create", api.create_realm),
    path("v1/realms/update", api.update_realm),
    path("v1/realms/add_members", api.add_realm_members),
    path("v1/realms/remove_members", api.remove_realm_members),
    path("v1/realms/get_dependants", api.get_realm_dependants),
    path("v1/realms/delete", api.delete_realm),
]
