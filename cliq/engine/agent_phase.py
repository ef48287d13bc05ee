"""A phase that an agent runs: what comes of its invocation, and what it asks of people."""

from collections.abc import Iterator
from typing import Any

from cliq.core.budgets import BUDGET_REACHED
from cliq.core.errors import CliqError
from cliq.core.spec import APPROVAL_REJECTED
from cliq.engine import reports
from cliq.engine.context import PhaseContext
from cliq.engine.invocation import Failure, InputRequest, Output, Result, ReviewRequest, Verdict
from cliq.engine.job import JobPool
from cliq.engine.phase import OnFailure, OnRoute, RunningPhase
from cliq.engine.state import Answer, Question
from cliq.protocol.states import PhaseStatus


class AgentPhase(RunningPhase):
    """Its team hears through `on_route` when it is a gate that sends work back."""

    def __init__(
        self, context: PhaseContext, jobs: JobPool, on_failure: OnFailure, on_route: OnRoute
    ) -> None:
        super().__init__(context, jobs, on_failure)
        self._on_route = on_route

    def waiting(self) -> Iterator["AgentPhase"]:
        """Itself, if it has a question."""
        if self.state.question:
            yield self

    def take_answer(self, question: Question, answer: Answer) -> None:
        self.state.question = None
        who = answer.responded_by or "The reviewer"
        self._note(f"{who} said {answer.action}. {answer.comment}".strip())
        verb, _, target = answer.action.partition(":")
        if question.kind == "ask" and self.job and self.job.answer and self.job.is_asking:
            self.job.answer.set_result(answer)
        elif question.kind == "ask":  # the agent ended with the daemon, and will ask again
            self.state.unheard[question.message] = list(answer)
        elif verb == "PASS":
            self._act(Verdict("PASS", answer.comment or f"{who} passed it."))
        elif verb == "ROUTE" and target in question.route_targets:
            self._act(Verdict("ROUTE", answer.comment or question.message, target))
        else:
            self.state.objection, self.state.is_rejected = None, True
            self.fail(f"{who} rejected it. {answer.comment}".strip())
        self.context.save()

    def hold_at_budget(self) -> bool:
        """One with an `if` begins, since it may be skipped. It is held before its agent starts."""
        context = self.context
        may_wait = context.controls.condition is None and not context.is_under_finally
        if may_wait and (reason := self._why_out_of_budget()):
            context.open_budget_question(reason)
        return self.state.question is not None

    def take_budget(self) -> None:
        """Go on under the new budget. An agent that ended with the daemon starts again."""
        self.state.question = None
        self.context.save()
        if self.job and self.job.answer and self.job.is_asking:
            self.job.answer.set_result(Answer("PASS"))

    def give_up(self, reason: str) -> None:
        """Fail, instead of waiting for the answer to its question."""
        self.state.question = None
        if self.job:
            self.job.stop(reason)
        else:
            self.fail(reason)

    def take_inputs(self, question: Question, said: str) -> None:
        self.state.question = None
        self.state.messages += [
            {"role": "assistant", "content": question.message},
            {"role": "user", "content": said},
        ]
        self.context.save()

    def _start(self) -> None:
        """Its job starts with the next `advance`, as it does after an answer."""

    def _work(self) -> bool:
        is_due = not (self.job or self.state.question or self.context.stopping)
        if not (is_due and (reason := self._why_out_of_budget())):
            return self._run_job(self._take_result)
        if self.context.is_under_finally:  # there is nobody left to ask
            self.fail_attempt(Failure(BUDGET_REACHED, reason))
        else:
            self.context.open_budget_question(reason)
        return True

    def _why_out_of_budget(self) -> str | None:
        return self.context.why_out_of_budget if self.context.uses_model else None

    def _take_result(self, result: Result) -> None:
        match result:
            case Output():
                self.finish(result)
            case Failure():
                if result.code == APPROVAL_REJECTED:
                    self.state.is_rejected = True
                self.fail_attempt(result)
            case _ if stopping := self.context.stopping:
                self.fail(stopping.error)
            case Verdict():
                self._judge(result)
            case ReviewRequest() | InputRequest():
                self._ask(result)

    def _ask(self, request: ReviewRequest | InputRequest) -> None:
        try:
            self.context.require_people()
        except CliqError as error:
            self.fail(f"{error} {request.message}")
            return
        if isinstance(request, ReviewRequest):
            self.context.open_question("review", request)
        else:
            self.state.checkpoint = request.checkpoint
            self.state.question = Question("inputs", request.message, inputs=[*request.inputs])
            self.context.save()
            self._note("waits for inputs")
        self._jobs.notices.phase_waits(self.context, request.message)

    def _judge(self, verdict: Verdict) -> None:
        budget = self.definition.max_iterations
        if verdict.action == "ROUTE" and self.state.routes >= budget:
            spent = (
                f"The gate has sent the work back as often as `max_iterations` allows ({budget})"
            )
            verdict = Verdict("ESCALATE", f"{spent}.\n\n{verdict.reason}".strip())
        self._reporter.event(
            self.context.place, "gate.verdict", _facts(verdict) | {"reason": verdict.reason}
        )
        if verdict.action == "ESCALATE":
            self._ask(ReviewRequest(verdict.reason or "The gate asks for help."))
        else:
            self._act(verdict)

    def _act(self, verdict: Verdict) -> None:
        output, state = Output(verdict.reason, _facts(verdict)), self.state
        if verdict.target is None:
            state.routes, state.helper, state.objection = 0, None, None
            self.finish(output)
            return
        state.routes += 1
        state.old_feedback, state.is_sent_back, state.failures = "", False, 0
        reports.output(self._reporter, self.context.place, output.as_dict())
        self._note(f"sends the work back to {verdict.target}")
        self.move(PhaseStatus.DONE)
        self._on_route(self.context, verdict.target, verdict.reason)
        self.move(PhaseStatus.PENDING)


def _facts(verdict: Verdict) -> dict[str, Any]:
    return {"verdict": verdict.action} | ({"target": verdict.target} if verdict.target else {})
