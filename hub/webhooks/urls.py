from django.urls import include, path

from hub.webhooks import api, views

pages = [
    path("", views.webhooks, name="webhooks"),
    path("<uuid:webhook_id>/", views.deliveries, name="webhook"),
    path("<uuid:webhook_id>/edit/", views.edit, name="edit_webhook"),
    path("<uuid:webhook_id>/delete/", views.delete, name="delete_webhook"),
    path("<uuid:webhook_id>/secret/", views.replace_secret, name="replace_webhook_secret"),
    path("<uuid:webhook_id>/test/", views.send_test, name="test_webhook"),
    path("deliveries/<uuid:delivery_id>/", views.delivery, name="delivery"),
    path("deliveries/<uuid:delivery_id>/redeliver/", views.redeliver, name="redeliver"),
]

urlpatterns = [
    path("orgs/<slug:org>/settings/webhooks/", include(pages)),
    path("v1/webhooks/create", api.create_webhook),
    path("v1/webhooks/get", api.get_webhooks),
    path("v1/webhooks/update", api.update_webhook),
    path("v1/webhooks/delete", api.delete_webhook),
    path("v1/webhooks/replace_secret", api.replace_secret),
    path("v1/webhooks/test", api.send_test),
    path("v1/webhooks/get_deliveries", api.get_deliveries),
    path("v1/webhooks/redeliver", api.redeliver),
]
