"""`git-goal hook agent CLIENT EVENT [launched]`: JSON on stdin, and JSON or nothing on stdout."""

import json
import os
import sys

from gitgoal import clients
from gitgoal.clients.protocol import Call
from gitgoal.program import AGENT_VARIABLE, LAUNCH_VARIABLE, RUN_VARIABLE


def main(args: list[str]) -> None:
    name, event, *flags = args
    client = clients.named(name)
    given = sys.stdin.buffer.read()
    launch = os.environ.get(LAUNCH_VARIABLE)
    if os.environ.get(RUN_VARIABLE) or os.environ.get(AGENT_VARIABLE):
        return  # We started this client, for a run or as the judge, and gave it what it needs.
    if launch and not flags and client.hooks_per_launch:
        return  # An installed hook, and `git goal agent` has brought its own.
    event = next((ours for ours, theirs in client.events.items() if theirs == event), event)
    call = Call(client, event, json.loads(given.decode(errors="replace") or "{}"), launch)
    if event == "tool":
        from gitgoal.session.subagents import guard as respond
    else:
        from gitgoal.session.respond import respond
    if output := client.render(call, respond(call)):
        print(json.dumps(output))
