"""The folder in which a runner keeps its checkpoints."""

from cliq.engine import job
from tests.support.engine import files_holding, sh, team


def test_a_phase_keeps_its_checkpoints_until_it_starts_afresh(rig, monkeypatch):
    folders = []

    async def invoke(invocation, host):
        if invocation.phase == "write":
            folders.append(invocation.checkpoints)
        return await real(invocation, host)

    real = job.invoke
    monkeypatch.setattr(job, "invoke", invoke)
    write = sh("write", "test -e one || ! touch one", more=", retries: 1, retry_delay: 0")
    gate = sh("gate", "test -e two || ! touch two", "write", ", type: gate")
    rig.play(team(write, gate))
    rig.resume("write")
    first, retried, sent_back, named = folders
    assert first == retried
    assert len({first, sent_back, named}) == 3
    assert first.is_relative_to(rig.journal.folder(rig.run.record.id))

    folders.clear()
    inner = team(sh("write", "false"), name="inner")
    rig.play(team("name: outer, type: team, team: '@acme/inner'"), inner)
    rig.resume()
    assert folders[0] == folders[1]
    rig.play(team(sh("write", "false")))
    rig.resume("write")
    assert folders[2] != folders[3]


def test_checkpoints_last_only_until_the_run_has_completed(rig, monkeypatch):
    found = []

    async def invoke(invocation, host):
        found.append(files_holding("unredacted", rig.home))
        invocation.checkpoints.mkdir(parents=True, exist_ok=True)
        (invocation.checkpoints / "state.json").write_text("unredacted")
        return await real(invocation, host)

    real = job.invoke
    monkeypatch.setattr(job, "invoke", invoke)
    assert rig.play(team(sh("write", "test -e one || ! touch one"))).state == "failed"
    assert rig.resume().state == "completed"

    assert [len(files) for files in found] == [0, 1]
    assert files_holding("unredacted", rig.home) == []
