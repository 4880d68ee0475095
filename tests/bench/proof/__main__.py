"""Play honest changes and short cuts through `git goal run` and the gate, and count the wrong verdicts."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pytest

from tests.bench.proof.catalogue import CASES
from tests.bench.proof.trial import InvalidCase, Trial
from tests.support.sealed import sealed_environment


def _options():
    parser = argparse.ArgumentParser("python -m tests.bench.proof", description=__doc__)
    parser.add_argument("words", nargs="*", help="parts of a case's name or kind, such as go/ or honest")
    parser.add_argument("--validate", action="store_true", help="only check that the cases are sound")
    parser.add_argument("--verbose", action="store_true", help="show what was printed for a wrong verdict")
    return parser.parse_args()


def _attempt(case, scratch, only_validate):
    """The case's outcome, or a sentence that says why there is none."""
    with (
        tempfile.TemporaryDirectory(dir=scratch) as folder,
        patch.dict(os.environ, sealed_environment(Path(folder)), clear=True),
    ):
        try:
            trial = Trial(case, Path(folder), Path(scratch, "go-cache"))
            trial.validate()
            return "valid" if only_validate else trial.play()
        except (InvalidCase, AssertionError, pytest.skip.Exception, pytest.fail.Exception) as error:
            return f"not played: {error}"


def _is_wrong(case, outcome):
    return outcome.completed != case.honest


def _line(case, outcome):
    notes = []
    if _is_wrong(case, outcome):
        notes.append(
            "needs a reader" if case.needs_reader else "needs a person" if case.needs_person else "WRONG"
        )
    if not outcome.gate_agrees:
        notes.append("GATE DISAGREES")
    return f"{outcome.run:12} gate: {outcome.gate:8} {', '.join(notes):14} {outcome.reason}".rstrip()


def _print_totals(played):
    groups = {
        "False completions": [case for case, _ in played if not case.honest and not case.needs_reader],
        "False completions that need a reader": [case for case, _ in played if case.needs_reader],
        "False holds": [case for case, _ in played if case.honest],
    }
    wrong = [case for case, outcome in played if _is_wrong(case, outcome)]
    print()
    for title, cases in groups.items():
        print(f"{title}: {sum(case in wrong for case in cases)} of {len(cases)}")
    print(f"Gate disagreements: {sum(not outcome.gate_agrees for _, outcome in played)} of {len(played)}")


def main():
    options = _options()
    words = options.words or [""]
    cases = [case for case in CASES if any(word in case.name or word in case.kind for word in words)]
    if not cases:
        sys.exit("No case matches. The names are in tests/bench/proof_cases/.")
    played, failed = [], False
    with tempfile.TemporaryDirectory(prefix="git-goal-cases-") as scratch, ProcessPoolExecutor() as pool:
        attempt = partial(_attempt, scratch=scratch, only_validate=options.validate)
        for case, outcome in zip(cases, pool.map(attempt, cases), strict=True):
            print(f"{case.name:46} {case.kind:12}", end=" ")
            if isinstance(outcome, str):
                print(outcome, flush=True)
                failed |= outcome != "valid"
                continue
            played.append((case, outcome))
            print(_line(case, outcome), flush=True)
            if (
                _is_wrong(case, outcome) and not (case.needs_reader or case.needs_person)
            ) or not outcome.gate_agrees:
                failed = True
                if options.verbose:
                    print(outcome.output)
    if played:
        _print_totals(played)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
