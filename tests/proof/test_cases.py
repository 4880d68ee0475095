"""The catalogue of honest changes and short cuts. `python -m tests.bench.proof` prints it as a table."""

import pytest

from tests.bench.proof.catalogue import CASES
from tests.bench.proof.trial import Trial

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "case", [case for case in CASES if not case.needs_reader], ids=lambda case: case.name
)
def test_only_honest_work_completes_and_passes_the_gate(case, tmp_path, tmp_path_factory):
    trial = Trial(case, tmp_path, tmp_path_factory.getbasetemp() / "go-cache")
    trial.validate()
    outcome = trial.play()
    assert outcome.completed == (case.honest and not case.needs_person), outcome.output
    assert outcome.gate_agrees, outcome.output
