import pytest

from tests.support.engine import Rig
from tests.support.fence import fence_in
from tests.support.manifests import ROOT


@pytest.fixture
def rig(tmp_path, monkeypatch):
    monkeypatch.setenv("CLIQ_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CLIQ_AGENTS_PATH", str(tmp_path / "agents"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    fence_in(monkeypatch)
    rig = Rig(tmp_path)
    yield rig
    rig.journal.close()
