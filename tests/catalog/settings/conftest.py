import pytest


class Settings:
    """One agent's settings, through the API."""

    def __init__(self, person, name, realm=None):
        self.api = person.api
        self.ref = {"name": name, "realm_id": realm and realm.id}

    def get(self):
        return self.api.data("agents/get_settings", **self.ref)

    def save(self, values=None, clear=None):
        settings = {"values": values, "clear": clear}
        assert self.api.data("agents/update_settings", **self.ref, settings=settings) is True
        return self.get()

    def refused(self, status, values=None, clear=None):
        settings = {"values": values, "clear": clear}
        return self.api.error("agents/update_settings", status, **self.ref, settings=settings)

    def call(self, verb, **body):
        return self.api.data(f"agents/{verb}", **self.ref, **body)


@pytest.fixture
def settings_of():
    return Settings


@pytest.fixture
def stored():
    """What is really kept under a key, which no route shows."""
    from catalog.settings.models import SettingValue

    return lambda key, realm=None: SettingValue.objects.get(key=key, realm=realm).value.text
