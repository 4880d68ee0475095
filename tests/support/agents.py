"""Shell scripts that stand in for an agent."""

import psutil


def scripted(*turns):
    """The arguments of `run` for an agent that runs one script per turn, and repeats the last."""
    cases = "".join(f"{number}) {script}\n;;\n" for number, script in enumerate(turns[:-1], 1))
    counter = 'echo >>"$HOME/turns"; n=$(($(wc -l <"$HOME/turns"))); cat >"$HOME/prompt$n"'
    return ["--", "sh", "-c", f"{counter}\ncase $n in\n{cases}*) {turns[-1]}\n;;\nesac"]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
