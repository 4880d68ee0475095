"""The loop: turn, audit, record, decide."""

import os
import time
from collections import Counter
from tempfile import TemporaryDirectory

from gitgoal.audit.assess import record_audit
from gitgoal.audit.evidence import run_audit
from gitgoal.clients.adapter import Request
from gitgoal.git.snapshot import matching, take_snapshot
from gitgoal.guard.pinning import RUN, hold_pin, pinned_state, release_pin
from gitgoal.judge.review import review_turn
from gitgoal.measure.auditor import Auditor, Interrupted
from gitgoal.model.completion import Verdict
from gitgoal.model.errors import GoalError
from gitgoal.model.event import Turn
from gitgoal.model.state import GoalState
from gitgoal.model.stop import Decision, Facts, Tries
from gitgoal.model.values import format_duration
from gitgoal.run import turns
from gitgoal.run.conversation import Attempt, Conversation
from gitgoal.run.keep_best import Keeper
from gitgoal.run.options import Opening, RunOptions, RunResult, RunWatcher
from gitgoal.run.requests import FIRST_PROMPT, NEXT_PROMPT, request_for, risk_of
from gitgoal.run.stopping import OUT_OF_TIME, StopSignal
from gitgoal.run.users_work import UsersWork
from gitgoal.run.work import WorkCommitter
from gitgoal.workspace.outputs import transcript_path
from gitgoal.workspace.workspace import Workspace

_FIRST_BACKOFF, _LONGEST_BACKOFF = 2.0, 900.0
_HEARTBEAT = 15.0
_MOST_EVIDENCE = 20


class Loop:
    def __init__(self, ws: Workspace, state: GoalState, options: RunOptions, watcher: RunWatcher) -> None:
        self.ws, self.state, self.options, self.watcher = ws, state, options, watcher
        self.id = os.urandom(4).hex()
        self.started = time.time()
        self.turns = self.retried = 0
        self.after_crash = ws.runs.cut_short(state.id)
        self.limits = options.limits.or_defaults(state.goal.budget, options.adapter.reports)
        self.keeper = Keeper(ws, state) if options.keep_best else None
        ws.local.trial.delete()
        ws.stand_in_judge = options.adapter if options.assess else None
        self.snapshot = take_snapshot(ws.repo)
        self.committer = WorkCommitter(ws, self.snapshot)
        self.users_work = UsersWork(ws, self.snapshot, self.id)
        self.conversation = Conversation(ws, options.adapter, state.goal, self.id)
        self.stop = StopSignal(ws, state.goal)

    def run(self) -> RunResult:
        ws, adapter = self.ws, self.options.adapter
        limits = (1 if self.options.one_turn else self.limits.turns, self.limits.seconds)
        risk = risk_of(self.state, self.options)
        with self.stop.catching_signals(), self.users_work, TemporaryDirectory(prefix="git-goal-") as scratch:
            who = (ws.repo.branch(), adapter.name, risk, adapter.permissions(risk))
            apart = ws.repo.root if self.options.worktree or self.keeper else None
            self.watcher.opened(
                Opening(self.state, *who, *limits, self.committer.held_back, apart, bool(self.keeper))
            )
            self._mind_protection()
            hold_pin(ws, self.state, RUN, self.snapshot)
            try:
                decision = turns.check_pin(ws, self.state, self.snapshot, mid_turn=self.after_crash)
                decision = decision or self._audit()
                while not decision.stops and not (self.options.one_turn and self.turns > self.retried):
                    decision = self._turn(scratch)
                    self.retried += decision.cause == "retry"
            finally:
                release_pin(ws, self.state.id, RUN)
        trials = self.keeper.trials if self.keeper else []
        return RunResult(pinned_state(ws, self.state.goal), decision, self.turns, self.retried, trials)

    def _mind_protection(self) -> None:
        """A slip in `protect` would guard nothing, and turn off the watch on tests too."""
        for pathspec in self.state.goal.protect or ():
            if not pathspec.startswith(":") and not matching(self.ws.repo, (pathspec,)):
                self.watcher.notice(f"protect: {pathspec!r} matches no file")

    def _auditor(self) -> Auditor:
        return Auditor(self.ws.repo, watcher=self.watcher, should_stop=self.stop.reason)

    def _tries(self, made: int) -> Tries | None:
        return Tries(made, self.options.retries) if self.options.job else None

    def _interrupted(self, reason: str) -> Decision:
        facts = Facts(Verdict(False, ""), interrupted=reason, tries=self._tries(self.turns))
        return turns.stop_between_turns(self.ws, self.state, facts)

    def _audit(self) -> Decision:
        """Measure and decide with no turn."""
        auditor = self._auditor()
        try:
            audit = run_audit(self.ws, self.state.goal, auditor, self.snapshot)
            baseline = self.keeper and not self.turns and self.keeper.baseline(self.state, audit, auditor)
        except Interrupted as stop:
            return self._interrupted(stop.message)
        audit = baseline or audit
        self.state, _, verdict = record_audit(self.ws, self.state, audit)
        self.snapshot = audit.snapshot
        if not self.turns:
            self.watcher.measured(self.state)
        for kr_id, measurement in audit.measurements.items():
            if measurement.missing_tool:
                raise GoalError(
                    f"{kr_id} cannot be measured: {measurement.missing_tool} was not found",
                    "Install it or activate its environment, then run again. No turn was spent.",
                )
        if verdict and verdict.met:
            return Decision("completed", "evidence", verdict.reason)
        return turns.stop_between_turns(
            self.ws, self.state, Facts(verdict or Verdict(False, ""), tries=self._tries(0))
        )

    def _turn(self, scratch: str) -> Decision:
        ws, start = self.ws, self.snapshot
        if interrupted := self.stop.reason():
            return self._interrupted(interrupted)
        labels = Turn(agent=self.options.adapter.name, run=self.id, job=self.options.job)
        # The first turn carries the time of the audit before it.
        turn = turns.begin_turn(ws, self.state, start, labels, None if self.turns else self.started)
        if self.keeper:
            self.keeper.begin(turn)
        self.watcher.turn_started(turn.number)
        ended = self._let_agent_work(turn, scratch)
        self.turns += 1
        snapshot = take_snapshot(ws.repo)
        self.users_work.rescue(snapshot)
        self.committer.watch_agent(turn.number, start, snapshot)
        work = self.committer.commit(self.state.id, turn.number, start, snapshot)
        self.watcher.committed(work)
        if self.options.job:
            written = (snapshot.changed_since(start) & snapshot.files.keys()) - work.left_out.keys()
            ended = ended._replace(evidence=sorted(written)[:_MOST_EVIDENCE])
        snapshot = self.committer.snapshot_after(work, snapshot)
        result = turns.finish_turn(
            ws,
            self.state.goal,
            turn,
            ended,
            self._auditor(),
            snapshot=snapshot,
            cap=self._cap,
            tries=self._tries(self.turns),
            rule=self.keeper.rule if self.keeper else None,
        )
        self.state, self.snapshot = result.state, result.audit.snapshot
        if self.keeper:
            self.watcher.ruled(self.keeper.trials[-1])
        self.watcher.turn_ended(turn.number, result)
        judged = self.options.assess and result.audited and self.state.open
        return (self._review(turn, start.commit, result.decision) if judged else None) or result.decision

    def _review(self, turn: turns.OpenTurn, since: str | None, decision: Decision) -> Decision | None:
        """Ask the judge. If its claims leave nothing unmet, a fresh audit may complete the goal."""
        transcript, unmet = transcript_path(self.ws, self.state.id, turn.id), self.state.unmet
        judgement = review_turn(self.ws, self.state, since, transcript, should_stop=self.stop.reason)
        self.state = judgement.state
        self.watcher.judged(judgement)
        if unmet and not self.state.unmet and decision.outcome in ("continue", "capped"):
            again = self._audit()
            return again if again.stops else None
        return None

    def _cap(self) -> str | None:
        limit = self.limits.reached(self.turns, time.time() - self.started)
        return limit and f"this run reached its limit of {limit}"

    def _request(self, scratch: str) -> Request:
        prompt = self.options.prompt or (NEXT_PROMPT if self.turns else FIRST_PROMPT)
        prompt += f"\n\n{self.keeper.briefing(self.state)}" if self.keeper else ""
        return request_for(self.ws, self.state, self.options, prompt, scratch)

    def _let_agent_work(self, turn: turns.OpenTurn, scratch: str) -> turns.TurnEnd:
        usage: Counter[str] = Counter()
        never = float("inf")
        deadline = min(
            turn.started + self.state.budget_left.get("seconds", never),
            self.started + (self.limits.seconds or never),
        )
        heartbeat = time.time() + _HEARTBEAT

        def should_stop() -> str | None:
            nonlocal heartbeat
            if time.time() > heartbeat:
                heartbeat = time.time() + _HEARTBEAT
                turns.note_spending(self.ws, self.state.goal, turn, usage)
            # A little past the deadline, so that rounding cannot leave the budget a hair short of spent.
            return self.stop.reason() or (OUT_OF_TIME if time.time() > deadline + 0.02 else None)

        transcript = transcript_path(self.ws, self.state.id, turn.id)
        waited, backoff = 0.0, _FIRST_BACKOFF
        while True:
            attempt = self.conversation.attempt(
                self._request(scratch), transcript, self.watcher.activity, should_stop
            )
            usage.update(attempt.usage)
            self._tell(attempt)
            stopped, failure = attempt.stopped, attempt.failure
            if not attempt.transient or waited >= self.options.wait:
                break
            pause = min(backoff, self.options.wait - waited)
            self.watcher.notice(f"waiting {format_duration(pause)} before trying again")
            if stopped := self.stop.sleep(pause, should_stop):
                break
            waited, backoff = waited + pause, min(backoff * 2, _LONGEST_BACKOFF)
        if stopped:
            return turns.TurnEnd(dict(usage), interrupted=None if stopped == OUT_OF_TIME else stopped)
        return turns.TurnEnd(dict(usage), failure)

    def _tell(self, attempt: Attempt) -> None:
        for call, flags in dict(attempt.denied).items():
            self.watcher.denied(call, flags)
        if attempt.failure:
            self.watcher.notice(f"{attempt.failure}: {attempt.detail}" if attempt.detail else attempt.failure)
