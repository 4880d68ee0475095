from pathlib import Path
from typing import Annotated

from typer import Argument

from gitgoal.cli.env import Env
from gitgoal.model.errors import BadValue

SECTION = "Set-up"
_SHELLS = ("bash", "zsh", "fish")


def command(env: Env, shell: Annotated[str, Argument(metavar="|".join(_SHELLS), help="Your shell.")]) -> None:
    """Print the script that makes Tab complete commands, options and ids.

    \b
      eval "$(git goal completion bash)"    in ~/.bashrc
      eval "$(git goal completion zsh)"     in ~/.zshrc, after compinit
      git goal completion fish | source     in ~/.config/fish/config.fish
    """
    if shell not in _SHELLS:
        raise BadValue(f"there is no completion for {shell!r}", f"Choose from: {', '.join(_SHELLS)}")
    script = (Path(__file__).parents[1] / "shells" / f"git-goal.{shell}").read_text(encoding="utf-8")
    env.reply(lambda: {"shell": shell, "script": script}, script.splitlines)
