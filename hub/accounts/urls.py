from django.urls import path

from hub.accounts import api, views

urlpatterns = [
    path("setup/", views.setup, name="setup"),
    path("accounts/link/", views.link_sign_in, name="link_sign_in"),
    path("v1/session/create", api.create_session),
    path("v1/session/get", api.get_session),
    path("v1/session/delete", api.delete_session),
]
