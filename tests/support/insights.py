"""Runs that leave something for Insights to count."""

from tests.support.dispatch import enqueue


def use(run, phase, model, tokens, cost=None):
    """Report usage: of the whole run if there is no phase, and as of old if there is no model."""
    priced = {} if cost is None else {"known_cost_usd": cost, "is_priced": True}
    share = {"model": model, "tokens_in": tokens, "tokens_out": tokens // 10, "llm_calls": 1}
    run.report(
        "runs/report_telemetry",
        kind="usage",
        snapshot_type="phase" if phase else "run",
        phase=phase,
        total_tokens_in=tokens,
        total_tokens_out=tokens // 10,
        total_llm_calls=1,
        models=[share | priced] if model else [],
    )


def ended(person, daemon, state="completed", *, cost=0.5, version="1.0.0", **order):
    """A run of `ship` whose `build` used 1,100 tokens, and failed unless the run completed."""
    enqueue(person, **order)
    run = daemon.start()
    use(run, "build", "=home-made", 1000, cost)
    run.status("build", "done" if state == "completed" else "failed", agent_version=version)
    run.complete(state)
    return run
