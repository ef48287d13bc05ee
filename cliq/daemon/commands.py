"""Obeying the Hub's commands, each once however often it arrives."""

import logging
import sqlite3
from collections.abc import Mapping
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from cliq.core.budgets import Budget
from cliq.core.errors import CliqError
from cliq.core.release import VERSION
from cliq.core.wording import printable, quote, with_hint
from cliq.daemon.runner import Runner
from cliq.daemon.tester import Tester
from cliq.engine import CANCELLED, Answer, Journal, Run, RunRecord
from cliq.protocol.commands import (
    COMMANDS,
    Cancel,
    Command,
    CommandResponse,
    DeliverVerdict,
    Delivery,
    Execute,
    Ping,
    RaiseBudget,
    Resume,
    StartTest,
    SupplyInputs,
    WorkCommand,
)
from cliq.protocol.fields import first_fault

Reply = dict[str, Any]  # a response's `status_code` and `body`, as the journal keeps them

log = logging.getLogger(__name__)


class Commands:
    def __init__(
        self,
        journal: Journal,
        runner: Runner,
        tester: Tester,
        daemon_id: str,
        workspaces: Mapping[str, Path],
    ) -> None:
        self._journal, self._runner, self._tester = journal, runner, tester
        self._daemon_id, self._workspaces = daemon_id, workspaces

    async def obey(self, delivery: Delivery) -> CommandResponse:
        """Gives the response for the next poll."""
        tx_id = str(delivery.body.get("tx_id") or delivery.id)
        reply = self._journal.reply(tx_id) or await self._reply_to(delivery, tx_id)
        return CommandResponse(command_id=delivery.id, **reply)

    async def _reply_to(self, delivery: Delivery, tx_id: str) -> Reply:
        path = delivery.path
        if path not in COMMANDS:
            return _refusal(path, HTTPStatus.NOT_FOUND, "This daemon does not know the command.")
        try:
            command = COMMANDS[path].model_validate(delivery.body)
        except ValidationError as error:
            words = f"This daemon cannot read the command. {first_fault(error)} Upgrade it."
            return _refusal(path, HTTPStatus.BAD_REQUEST, words)
        try:
            if isinstance(command, Execute):
                await self._runner.release(str(command.run_id))
            with self._journal.atomic():
                body = {"ok": True, **self._carry_out(command)}
                reply = {"status_code": HTTPStatus.OK, "body": body}
                self._journal.save_reply(tx_id, reply)
        except CliqError as error:
            words = with_hint(error.message, error.hint)
            return _refusal(path, HTTPStatus.UNPROCESSABLE_ENTITY, words)
        except (OSError, sqlite3.Error) as error:
            return _refusal(path, HTTPStatus.INTERNAL_SERVER_ERROR, f"The daemon failed: {error}")
        except Exception as error:  # one command must not end the daemon's other runs
            words = f"The daemon failed ({type(error).__name__})."  # its text may hold a secret
            return _refusal(path, HTTPStatus.INTERNAL_SERVER_ERROR, words)
        return reply

    def _carry_out(self, command: Command) -> dict[str, Any]:
        """Gives what the answer says beside `ok`."""
        match command:
            case Ping():
                if command.challenger:
                    log.warning("Another cliqd has this one's id. Is its CLIQ_HOME a copy of ours?")
                return {"version": VERSION}
            case StartTest():
                self._tester.start(command)
            case Resume():
                self._resume(command)
            case Execute():
                self._execute(command)
            case Cancel():
                self._cancel(command)
            case SupplyInputs():
                self._supply_inputs(command)
            case RaiseBudget():
                self._waiting_run(command).raise_budget(command.budget)
            case DeliverVerdict():
                self._take_verdict(command)
        return {}

    def _execute(self, command: Execute, from_phase: str | None = None) -> None:
        run_id = str(command.run_id)
        record = RunRecord(
            id=run_id,
            daemon_id=self._daemon_id,
            origin="hub",
            lease_id=str(command.lease_id) if command.lease_id else None,
            name=command.run_name,
            url=command.run_url,
            plan=command.plan,
            inputs=command.run_context.inputs,
            requirement=command.run_context.requirement,
            workspace=str(self._workspace(run_id, command.workspace)),
            worktree=command.worktree,
            ref=command.ref or "",
            budget=command.budget.as_dict(),
        )
        if earlier := self._journal.record(run_id):
            record = replace(record, supplied=earlier.supplied)
        run = self._runner.load(record)
        _pass_settings(run, command)
        if earlier and Budget.of(earlier.budget) != command.budget:
            run.raise_budget(command.budget)
        run.begin(from_phase)
        self._runner.start(run)

    def _resume(self, command: Resume) -> None:
        if self._journal.record(str(command.run_id)) is None:
            message = "This daemon has no record of the run, so it cannot tell what has finished."
            raise CliqError(message, "Start a new run.")
        self._execute(command, command.from_phase or None)

    def _cancel(self, command: Cancel) -> None:
        run_id = str(command.run_id)
        if run := self._runner.get(run_id):
            if command.lease_id is None or str(command.lease_id) == run.record.lease_id:
                _pass_settings(run, command)
                run.stop(CANCELLED)
        else:
            self._journal.want_cancel(run_id)  # if it is a local run, another process has it

    def _supply_inputs(self, command: SupplyInputs) -> None:
        if not self._waiting_run(command).supply(command.inputs):
            raise CliqError("The run is not waiting for inputs.")

    def _take_verdict(self, command: DeliverVerdict) -> None:
        verdict = command.payload
        answer = Answer(verdict.action, verdict.comment, verdict.responded_by)
        if not self._waiting_run(command).answer(command.review_id, answer):
            raise CliqError("The run is not waiting for this review.")

    def _waiting_run(self, command: WorkCommand) -> Run:
        run = self._runner.get(self._journal.root_of(str(command.run_id)))
        if run is None:
            raise CliqError("This daemon does not have the run in hand.")
        _pass_settings(run, command)
        return run

    def _workspace(self, run_id: str, name: str | None) -> Path:
        if not name:
            folder = self._journal.folder(run_id) / "workspace"
            folder.mkdir(parents=True, exist_ok=True)
            return folder
        if name not in self._workspaces or not self._workspaces[name].is_dir():
            raise CliqError(f"This daemon has no workspace {quote(name)}.")
        return self._workspaces[name]


def _pass_settings(run: Run, command: WorkCommand) -> None:
    run.settings.limits = command.limits
    run.settings.receive_prices(command.prices)
    if command.agent_settings is not None:
        is_told = "secret_keys" in command.model_fields_set
        run.settings.receive(command.agent_settings, command.secret_keys if is_told else None)
        run.settings.receive_shared(command.secrets)


def _refusal(path: str, status: HTTPStatus, error: str) -> Reply:
    log.warning("Refused %s. %s", printable(path), error)
    return {"status_code": status, "body": {"ok": False, "error": error}}
