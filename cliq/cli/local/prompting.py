"""Asking the person at the terminal what a run waits for."""

import asyncio
import os
import sys
import threading
from concurrent.futures import Future

import typer

from cliq.core.budgets import Budget, Spend
from cliq.core.wording import listing, printable
from cliq.engine import Answer, Question
from cliq.protocol.evidence import Evidence
from cliq.terminal import budgets, output
from cliq.terminal.evidence import show_evidence


async def ask_review(label: str, question: Question) -> Answer:
    """Raises `EOFError` if nobody is there."""
    _show(label, question)
    actions = {"pass": "PASS", "reject": "REJECT"}
    actions |= {f"route {name}": f"ROUTE:{name}" for name in question.route_targets}
    by_words = {words.lower(): action for words, action in actions.items()}
    if question.route_targets:
        by_words["route"] = f"ROUTE:{question.route_targets[0]}"
    while True:
        typed = await _read(f"Type {listing(actions)}: ")
        if action := by_words.get(" ".join(typed.lower().replace(":", " ").split())):
            break
    try:
        comment = await _read("Comment, if any: ")
    except EOFError:
        comment = ""
    return Answer(action, comment.strip(), os.environ.get("USER", ""))


async def ask_inputs(label: str, question: Question) -> dict[str, str]:
    """Raises `EOFError` if nobody is there."""
    _show(label, question)
    if not question.inputs:
        await _read("Press Enter to go on: ")
    return {each["name"]: await _read(f"{each['name']}: ") for each in question.inputs}


async def ask_budget(label: str, question: Question, old: Budget, spent: Spend) -> Budget:
    """Raises `EOFError` if nobody is there."""
    _show(label, question)
    if old:
        output.say(f"  The new limits take the place of {old}.", err=True)
    while True:
        tokens = (await _read("The most tokens, if any: ")).strip().replace(",", "")
        cost = (await _read("The most dollars, if any: ")).strip().removeprefix("$")
        try:
            new = budgets.of_options(int(tokens) if tokens else None, float(cost) if cost else None)
        except (ValueError, typer.BadParameter):
            new = Budget()
        if new and not (fault := new.why_too_low(spent)):
            return new
        output.warn(fault[1] if new and fault else "Give at least one of them a number above 0.")


def _show(label: str, question: Question) -> None:
    output.say(err=True)
    output.say((f"{label} needs you.", "bold yellow"), err=True)
    for line in question.message.splitlines():
        output.say("  ", line.expandtabs(), err=True)
    show_evidence(Evidence(**question.evidence), err=True)


async def _read(prompt: str) -> str:
    print(printable(prompt), end="", file=sys.stderr, flush=True)
    line = Future[bytes]()
    line.set_running_or_notify_cancel()

    def read() -> None:
        try:
            with open(0, "rb", buffering=0, closefd=False) as stdin:
                line.set_result(stdin.readline())
        except OSError:
            line.set_result(b"")

    # Not `to_thread`: Python waits for its threads at exit, and Ctrl-C must not need an Enter.
    threading.Thread(target=read, daemon=True).start()
    if not (typed := await asyncio.wrap_future(line)):
        print(file=sys.stderr)
        raise EOFError
    return typed.decode(errors="replace").replace("\0", "").rstrip("\r\n")
