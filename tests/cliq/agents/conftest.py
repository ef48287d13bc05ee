import os

import pytest

from tests.support.agents import Bench
from tests.support.fence import fence_in


@pytest.fixture
def bench(tmp_path, monkeypatch):
    bench = Bench(tmp_path)
    for folder in (bench.workspace, tmp_path / "agents", tmp_path / "later"):
        folder.mkdir()
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))  # spares curl the loading of every authority
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CLIQ_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CLIQ_AGENTS_PATH", f"{tmp_path}/agents{os.pathsep}{tmp_path}/later")
    fence_in(monkeypatch)
    return bench
