"""Add the pull request gate to your CI."""

from typing import Annotated

from typer import Argument, Option

from gitgoal.cli.env import Env
from gitgoal.cli.reporting import one_of

SECTION = "Branches and CI"


def init(
    env: Env,
    service: Annotated[str, Argument(metavar="github|gitlab", help="Where the repository is hosted.")],
    *,
    record: Annotated[
        bool,
        Option("--record", help="Add a scheduled job that measures the main branch and lands the evidence."),
    ] = False,
    source: Annotated[
        str | None,
        Option(
            "--from",
            metavar="URL",
            help="The git URL to install git goal from. Default: where this came from.",
        ),
    ] = None,
    setup: Annotated[
        str | None,
        Option(metavar="CMD", help="What makes a fresh checkout ready. Default: git config goal.setup."),
    ] = None,
    matrix: Annotated[
        int, Option(metavar="N", min=1, max=200, help="Spread the goals over N parallel jobs.")
    ] = 1,
    jobs: Annotated[int, Option(metavar="N", min=1, help="Run N commands side by side in each job.")] = 1,
    force: Annotated[bool, Option("--force", help="Replace files that were edited.")] = False,
) -> None:
    """Write a job that assesses each pull request, and keeps one comment on it up to date.

    The files are yours to edit, and are not committed.
    """
    from gitgoal.cli import ci

    service, repo = one_of("ci init", service, ("github", "gitlab")), env.ws.repo
    url = ci.requirement(source) if source else ci.own_source()
    if setup is None:
        setup = repo.settings.get("goal.setup", "")
        # That one borrows from the main checkout, which in CI is just as fresh.
        setup = "" if "GIT_GOAL_MAIN_CHECKOUT" in setup else setup
    files = ci.render(service, ci.Recipe(url or ci.PLACEHOLDER, setup, record, matrix, jobs))
    todo = (
        []
        if url
        else ["Set GIT_GOAL_SOURCE to the git URL of git goal (or run this again with --from URL --force)."]
    )
    todo += ["Fill in the two places marked YOUR SET-UP, if the goals' commands need anything installed."]
    if service == "gitlab":
        main = ci.text_of(repo.root, ci.GITLAB_MAIN)
        if main is None:
            files[ci.GITLAB_MAIN] = f"include:\n  - local: {ci.GITLAB_JOBS}\n"
        elif ci.GITLAB_JOBS not in main:
            todo.append(f"Add `- local: {ci.GITLAB_JOBS}` under `include:` in {ci.GITLAB_MAIN}.")
        purpose = "the comment and the evidence" if record else "the comment"
        todo.append(f"For {purpose}, add the token that {ci.GITLAB_JOBS} describes.")
        if record:
            todo.append("Add a pipeline schedule for the default branch.")
    elif record:
        todo.append(
            "If the default branch is protected, let Actions create pull requests (Settings > Actions)."
        )
    todo.append(
        "Create the labels that reviewers accept findings with, such as goal-allow-goalpost. Then commit."
    )
    outcomes = ci.install(repo.root, files, force=force)
    env.reply(
        lambda: {"files": outcomes, "source": url, "next": todo},
        lambda: [
            *(f"{'Wrote' if how == 'written' else 'Unchanged:'} {path}" for path, how in outcomes.items()),
            env.ink("Next:", "bold"),
            *(f"  {number}. {step}" for number, step in enumerate(todo, 1)),
        ],
    )


SUBCOMMANDS = {"init": init}
