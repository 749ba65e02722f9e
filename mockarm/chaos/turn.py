"""One rule's turn at one request: all that an effect works with."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from mockarm.arm.call import Call
from mockarm.chaos.subject import Subject
from mockarm.clock import Signal
from mockarm.journal.entries import response_in
from mockarm.messages import Answer, CutResponse, Json, Outcome, Response, SlowResponse, Wait, when_answered

if TYPE_CHECKING:
    from mockarm.chaos.active import ActiveRule

Proceed = Callable[[], Outcome]
"""Hands the request on to the later rules, and at last to the emulator."""


class Turn:
    subject: Subject
    call: Call

    def __init__(self, rule: ActiveRule, subject: Subject) -> None:
        self.rule, self.subject = rule, subject
        self.arm, self.call, self.history = subject.arm, subject.call, rule.owner.faults.history
        self.fired = False

    def fire(self) -> None:
        """Say that the effect made a difference. A rule that matched but changed nothing has not fired."""
        if not self.fired:
            self.fired = True
            self.rule.fired += 1
            self.call.operation = self.call.operation or self.subject.operation  # the engine may not see this poll
            self.call.faults = (*self.call.faults, self.rule.label)

    def instead(self, true_answer: Answer | None, answer: Answer) -> Answer:
        """Give the client `answer`. There is no true one if the request never reached the emulator."""
        self.fire()
        self.call.true_answer = self.call.true_answer or true_answer
        return answer

    def hold(self, seconds: float | None = None) -> Signal:
        """A signal that fires after so long, or at the latest when the profile is turned off."""
        signal = self.rule.owner.until_off()
        if seconds is not None:
            self.arm.clock.call_later(seconds, signal.fire)
        return signal

    def rewrite(self, proceed: Proceed, change: Callable[[Response], Response]) -> Outcome:
        """Change the response, also where a later rule has slowed or cut it."""

        def step(answer: Answer) -> Answer:
            response = response_in(answer)
            if not response or (changed := change(response)) == response:
                return answer
            return self.instead(response, with_response(answer, changed))

        return when_answered(proceed(), step)

    def edit(self, proceed: Proceed, change: Callable[[Json], None]) -> Outcome:
        """Change a successful response's JSON. `change` gets a copy, so neither the store nor a cache is touched."""

        def edited(response: Response) -> Response:
            if response.status >= 300:
                return response
            try:
                body = msgspec.json.decode(response.body)
            except msgspec.DecodeError:
                return response
            before = msgspec.json.encode(body)
            change(body)
            after = msgspec.json.encode(body)
            return response if after == before else replace(response, body=after)

        return self.rewrite(proceed, edited)


def when_over(outcome: Outcome, step: Callable[[], None]) -> Outcome:
    """Call `step` once the request has its answer, or its client has left."""
    if not isinstance(outcome, Wait):
        step()
        return outcome

    def abandoned() -> None:
        if outcome.abandoned:
            outcome.abandoned()
        step()

    return Wait(outcome.until, lambda: when_over(outcome.then(), step), abandoned)


def with_response(answer: Answer, response: Response) -> Answer:
    if isinstance(answer, CutResponse):
        return CutResponse(response, min(answer.sent, max(len(response.body) - 1, 0)), answer.then)
    return SlowResponse(response, answer.seconds) if isinstance(answer, SlowResponse) else response
