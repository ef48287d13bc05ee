"""The Hub's data on a small file system of its own, which is filled and then freed."""

import os
from functools import partial
from pathlib import Path

import httpx

from tools.faults import samples
from tools.faults.disks import CannotMountError, filled, small_disk
from tools.faults.site import MB, Site
from tools.faults.stalls import started_run, upload_path

_FILE_MB = 4


def fill(site: Site) -> None:
    try:
        with small_disk(site.folder / "hub") as disk:
            _try_each_write(site, disk)
    except CannotMountError as error:
        site.tally.count(f"skipped, since it takes root to mount a tmpfs: {error}")


def _try_each_write(site: Site, disk: Path) -> None:
    with site.serving() as owner:
        run, content = started_run(owner), os.urandom(_FILE_MB * MB)
        daemon, lines = run.daemon.caller, [f"line {n} {'x' * 100}" for n in range(1500)]
        upload = partial(daemon.send, upload_path(run, "build.bin"), content=content)
        # An upload is copied four times on its way into storage, and each of them fails once.
        for copies in range(4):
            with filled(disk, leaving=int((copies + 0.5) * len(content))):
                _expect_full(site, f"an upload with room for {copies} copies", upload())
        site.tally.expect("files left in storage", _files_in(disk / "artifacts"), [])

        batches = [run.body(phase="work", chunk="\n".join(lines)) for _ in range(20)]
        with filled(disk):
            replies = [daemon.send("runs/append_logs", json=batch) for batch in batches]
            if not site.database_url:
                _expect_full(site, "a batch of log lines", replies[-1])
            owner.send("teams/publish", json={"files": samples.team("other")})
            site.tally.expect("health", site.http.get("/v1/health").status_code, 200)

        for batch, reply in zip(batches, replies, strict=True):
            if reply is None or not reply.is_success:
                daemon.insist("runs/append_logs", json=batch)
        stored = daemon.insist(upload_path(run, "build.bin"), content=content).json()["data"]
        run.report("runs/complete", state="completed")
        fetched = owner.insist(f"artifacts/download?artifact_id={stored['artifact_id']}", "GET")
        site.tally.expect("the file, sent again, is whole", fetched.content == content, True)
        total = owner.data("runs/get_logs", run_id=run.id, limit=1)["total"]
        site.tally.expect("log lines", total, len(lines) * len(batches))


def _expect_full(site: Site, what: str, reply: httpx.Response | None) -> None:
    said = reply and (reply.status_code, "Retry-After" in reply.headers, "is full" in reply.text)
    site.tally.expect(f"{what}: status, Retry-After and cause", said, (503, True, True))


def _files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]
