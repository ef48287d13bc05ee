from django.urls import path

from runs.costs import api, views

urlpatterns = [
    path("orgs/<slug:org>/settings/prices/", views.prices, name="prices"),
    path("orgs/<slug:org>/settings/prices/delete/", views.delete_price, name="delete_price"),
    path("v1/prices/get", api.get_prices),
    path("v1/prices/set", api.set_price),
    path("v1/prices/delete", api.delete_price),
]
