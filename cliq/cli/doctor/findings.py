"""What `cliq doctor` finds, and how it is shown."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import typer

from cliq.core.wording import counted
from cliq.terminal import output

Status = Literal["ok", "warning", "error"]

_STYLES = {"ok": "green", **output.SEVERITY_STYLES}


@dataclass(frozen=True, slots=True)
class Finding:
    status: Status
    check: str
    message: str
    fix: str | None = None
    agent: str | None = None


def report(findings: Sequence[Finding], *, as_json: bool) -> None:
    counts = Counter(finding.status for finding in findings)
    if as_json:
        output.show_json({"ok": not counts["error"], "findings": list(map(asdict, findings))})
    else:
        for finding in findings:
            status = (f"{finding.status:<9}", _STYLES[finding.status])
            message, _, details = finding.message.partition("\n")
            output.say(status, (f"{finding.agent or finding.check}: ", "bold"), message)
            output.say_lines(details, indent=" " * 9)
            if finding.fix:
                output.say((f"{'':<9}fix: ", "cyan"), finding.fix)
        faults = [counted(n, noun) for noun, n in sorted(counts.items()) if noun != "ok"]
        output.say()
        output.say(f"Found {' and '.join(faults)}." if faults else "All is well.")
    if counts["error"]:
        raise typer.Exit(1)
