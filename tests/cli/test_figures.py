"""Targets and values as people abbreviate them."""

import pytest


def key_result(repo):
    return repo.json("show")["key_results"][0]


@pytest.mark.parametrize(
    ("typed", "value", "shown"),
    [
        ("10k", 10_000, ">= 10,000"),
        ("1.1k", 1100, ">= 1100"),
        ("2M users", 2_000_000, ">= 2,000,000 users"),
        ("3 million", 3_000_000, ">= 3,000,000"),
        ("$50k", 50_000, ">= $50,000"),
        ("€1.5m", 1_500_000, ">= €1,500,000"),
        ("5 m", 5, ">= 5 m"),
        ("5 MB", 5, ">= 5 MB"),
        ("5 km", 5, ">= 5 km"),
    ],
)
def test_a_multiple_is_part_of_the_number(repo, typed, value, shown):
    repo.goal("set", "Grow", "--kr", f"Size >= {typed}")
    assert (key_result(repo)["target_value"], key_result(repo)["target"]) == (value, shown)


def test_two_thousand_falls_short_of_10k(repo):
    repo.goal("set", "Grow", "--kr", "Signups >= 10k")
    repo.goal("progress", "--kr", "1=2000")
    assert key_result(repo)["state"] == "unsatisfied"
    repo.goal("progress", "--kr", "1+=8k")
    assert (key_result(repo)["current"], key_result(repo)["state"]) == (10_000, "satisfied")


def test_a_budget_of_a_thousand_dollars(repo):
    assert repo.json("set", "Grow", "--cost", "$1k")["budget"]["cost"] == 1000


def test_a_multiple_that_may_be_bytes_is_refused(repo):
    repo.goal("set", "Shrink", "--kr", "Image <= 512 MB")
    assert "Give it in MB" in repo.goal("progress", "--kr", "1=300M", code=2).err
    refusal = repo.goal("kr", "add", ".", "Memory <= 512M", "--measure", "echo 900", code=2)
    assert "ambiguous for a measure" in refusal.err
