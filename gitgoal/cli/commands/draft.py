from typing import Annotated

from typer import Option

from gitgoal.cli.drafting import DraftFlags, Sentence, draft_with_person, report_unaccepted, split_sentence
from gitgoal.cli.env import Writing
from gitgoal.cli.options import Limits
from gitgoal.cli.running import run_options
from gitgoal.cli.turn_flags import Agent, RiskLevel, TurnFlags, Wait
from gitgoal.draft.drafting import Drafted, drop, needs_agent
from gitgoal.draft.request import PROMPT, request_text
from gitgoal.draft.subject import find_subject, with_wishes
from gitgoal.model.errors import BadValue, GoalError
from gitgoal.model.state import GoalState
from gitgoal.views.json.draft import draft_json
from gitgoal.views.terminal.goal import next_line

SECTION = "Goals"


def command(
    env: Writing,
    *,
    words: Sentence = None,
    drafting: DraftFlags,
    agent: Agent = None,
    prompt: Annotated[
        str | None,
        Option("-p", "--prompt", metavar="TEXT", help="Answer its questions, or say what to change."),
    ] = None,
    risk: RiskLevel = "edit",
    wait: Wait = None,
    max_time: Annotated[str | None, Option(metavar="TIME", help="Stop drafting after this long.")] = None,
    limits: Limits,
    dropping: Annotated[bool, Option("--drop", help="Drop the draft that waits.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print the request that the agent would get, and do nothing.")
    ] = False,
) -> int:
    """Have an agent turn a sentence into a goal that commands can decide.

    The agent studies the project in a checkout of its own, and writes key results and acceptance tests. You
    agree to its commands before any runs, and then accept, edit or drop the goal. A plain command gets the
    request on stdin, and writes the goal's Markdown to the path in `GIT_GOAL_DRAFT`.

    Exits 0 once the goal is set; 3 when the draft or the agent's questions wait for you, as with no terminal
    and no --yes; 1 when you drop it at the prompt; 6 when the agent fails.
    """
    ws, (sentence, args) = env.ws, split_sentence(env, words)
    draft = find_subject(ws, sentence, drafting.id)
    if isinstance(draft, GoalState):
        hint = f'Work on it: git goal run {draft.id}. Or add one: git goal kr add {draft.id} "TEXT"'
        raise GoalError(f"{draft.id} has key results already", hint)
    if dropping:
        drop(ws, draft)
        report_unaccepted(env, Drafted("dropped", draft))
        return 0
    if dry_run:
        text = f"{request_text(ws, with_wishes(ws, draft, {}, prompt))}\n{PROMPT}"
        env.reply(lambda: {"request": text}, text.splitlines)
        return 0
    draft = with_wishes(ws, draft, limits._asdict(), prompt)
    try:
        options = run_options(env, TurnFlags(agent=agent, risk=risk, wait=wait, max_time=max_time), args)
    except GoalError as error:
        # A draft that waits can be accepted with no agent at hand.
        if isinstance(error, BadValue) or needs_agent(ws, draft):
            raise
        options = None
    drafted = draft_with_person(env, draft, options, yes=drafting.yes)
    if not (state := drafted.state):
        return report_unaccepted(env, drafted)
    env.reply(
        lambda: env.goal_json(state) | {"draft": draft_json(ws, drafted)}, lambda: next_line(env.ink, state)
    )
    return 0
