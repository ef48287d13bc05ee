"""Many writers at once, none of which may be turned away."""

from concurrent.futures import ThreadPoolExecutor

from tools.faults import samples
from tools.faults.site import Site
from tools.faults.stand_in import StandIn

WRITERS = 32


def write_at_once(site: Site, *, rounds: int) -> None:
    """Four web workers have a thread for each writer, so that they meet in the database."""
    with site.serving(workers=4) as owner:
        fleet = owner.for_daemons(site.realm_id)

        def write(writer: int) -> None:
            daemon = StandIn(fleet)
            for number in range(rounds):
                name = f"writer-{writer}-{number}"
                owner.data("agents/register", manifest=samples.manifest(name))
                owner.data(
                    "agents/update_settings", name=name, settings={"values": {"region": name}}
                )
                owner.data("teams/publish", files=samples.team(name))
                owner.data("runs/enqueue", team=name, daemon_id=daemon.id)
                [run] = daemon.poll(wait_ms=25_000)
                run.report("runs/append_logs", chunk=name)
                run.report("runs/complete", state="completed")

        with ThreadPoolExecutor(WRITERS) as pool:
            list(pool.map(write, range(WRITERS)))
        completed = owner.data("runs/get", state="completed")["total"]
    site.tally.count("writers", WRITERS)
    site.tally.count("ms for the slowest reply", round(site.slowest * 1000))
    site.tally.expect("completed runs", completed, WRITERS * rounds)
    for failure in ("replies 503", "requests without an answer"):
        site.tally.expect(failure, site.tally.counts[failure], 0)
