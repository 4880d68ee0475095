from gitgoal.cli.drafting import DraftFlags, Sentence, draft_with_person, report_unaccepted, split_sentence
from gitgoal.cli.env import Writing
from gitgoal.cli.options import Limits
from gitgoal.cli.running import run_and_report, run_options
from gitgoal.cli.turn_flags import MaxTurns, Stream, TurnFlags
from gitgoal.clients.plain import PlainCommand
from gitgoal.draft.spending import standing
from gitgoal.draft.subject import find_subject, with_wishes
from gitgoal.goals.define import edit
from gitgoal.goals.status import require_active
from gitgoal.model.state import GoalState

SECTION = "Agents"


def command(
    env: Writing,
    *,
    words: Sentence = None,
    drafting: DraftFlags,
    flags: TurnFlags,
    stream: Stream = False,
    max_turns: MaxTurns = None,
    limits: Limits,
) -> int:
    """Draft a goal from a sentence, confirm it, and work until it is proved.

    This is `draft`, then `run`, with the same agent. Its client is also the judge, unless `goal.judge` names
    one. A goal that has key results already is just run. Exits as `draft` does until the goal is set, and
    then as `run` does.
    """
    env.json = env.json or stream
    ws, (sentence, args) = env.ws, split_sentence(env, words)
    subject = find_subject(ws, sentence, drafting.id)
    options = run_options(env, flags, args, max_turns)
    options = options._replace(judges=not isinstance(options.adapter, PlainCommand))
    with ws.runs.alone():
        pass  # Refuse now, and not once the draft is paid for, if another run is at work.
    if isinstance(subject, GoalState):
        if any(limit is not None for limit in limits):
            edit(ws, subject.id, limits._asdict())
        return run_and_report(env, subject.id, options, stream)
    draft = with_wishes(ws, subject, limits._asdict(), flags.prompt)
    require_active(standing(ws, draft))
    drafted = draft_with_person(env, draft, options, yes=drafting.yes, stream=stream)
    if not drafted.state:
        return report_unaccepted(env, drafted, **({"type": "stopped"} if stream else {}))
    options = options._replace(limits=options.limits.less(0, drafted.seconds))
    return run_and_report(env, draft.id, options, stream)
