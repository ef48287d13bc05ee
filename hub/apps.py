"""The `hub` app: its features' models share one label and one line of migrations."""

from django.apps import AppConfig


class HubConfig(AppConfig):
    name = "hub"

    def ready(self) -> None:
        from hub import celery  # noqa: F401  # tasks are sent through this app
        from hub.accounts import receivers, second_factor  # noqa: F401  # importing connects them
        from hub.encryption import rotation
        from hub.webhooks.models import SigningSecret, Webhook

        rotation.register("second factors", second_factor.rotate)
        rotation.register("webhook secrets", rotation.column(SigningSecret, "ciphertext"))
        rotation.register("webhook URLs", rotation.column(Webhook, "encrypted_url"))
