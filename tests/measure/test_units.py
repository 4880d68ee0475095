import pytest

from tests.support.measures import number
from tests.support.tools import project_tool


def printed(repo, output, target, **fields):
    return number(repo, {"out": output}, measure="cat out", target=target, **fields)


@pytest.mark.parametrize(
    ("output", "target", "value"),
    [
        ("1.2 s", "<= 300 ms", 1200),
        ("250µs", "<= 1 ms", 0.25),
        ("real\t1m2.004s", "<= 1 s", 62.004),
        ("2.1G\tdist", "<= 500 MB", 2254.86),
        ("1.5 MiB", "<= 500 KiB", 1536),
        ("2 GB/s", ">= 1 MB/s", 2000),
        ("600 req/min", ">= 1 req/s", 10),
        ("600 requests/min", ">= 100 req/s", 10),
        ("600 req per minute", ">= 100 rps", 10),
        ("6k/min", ">= 100 req/s", 100),
        ("2 million", "<= 100 rows", 2_000_000),
        ("2Gi", "<= 300 MiB", 2048),
        ("2 megabyte", "<= 300 kB", 2000),
        ("8 Mbit/s", ">= 2 MB/s", 1),
        ("5 usecs", "<= 1 ms", 0.005),
        ("12ms", "<= 30 p95 ms", 12),
        ("3 days", "<= 5 working days", 3),
        ("2 years", "<= 5 days", 730),
        ("6 months", "<= 1 year", 0.5),
        ("2 PB", "<= 5 TB", 2000),
        ("95%", ">= 90 pct", 95),
        ("1.2k", ">= 1000 users", 1200),
        ("812 ns/op", "<= 1 us", 0.812),
        ("12 errors", "<= 0 findings", 12),
        ("1234 s.js", "<= 5000 bytes", 1234),
        ("4\ts", "<= 5 kB", 4),
        ("120ms", "<= 300", 120),
        ("12.5x faster", ">= 10x faster", 12.5),
        ("545.9754790001625", "<= 300 ms", 546),
        ("0.99785", "<= 0.9", 0.99785),
        ("299.99999999991", ">= 300 ms", 299.99999999991),
    ],
)
def test_a_printed_unit_is_converted_to_the_targets(repo, output, target, value):
    assert printed(repo, output, target) == value


@pytest.mark.parametrize(
    ("output", "target"),
    [("12 MB", "<= 300 ms"), ("12%", "<= 300 ms"), ("3 s", "<= 5 errors"), ("78", ">= 10x faster")],
)
def test_another_kind_of_number_is_unknown(repo, output, target):
    assert isinstance(printed(repo, output, target), str)


def test_a_pattern_takes_the_unit_in_or_after_its_group(repo):
    assert printed(repo, "p95: 1.5 s of 3", "<= 300 ms", pattern=r"p95: ([\d.]+)") == 1500
    assert printed(repo, "p95: 1.5 s", "<= 300 ms", pattern=r"p95: (.*)") == 1500
    assert printed(repo, "avg 120 min 80", "<= 300 ms", pattern=r"avg (\d+)") == 120


def test_a_number_is_taken_from_json(repo):
    output = '> banner\n{"a": [{"n": 3, "t": "2 s"}, {"n": true}]}'
    assert printed(repo, output, "<= 1 ms", jmespath="a[0].n") == 3
    assert printed(repo, output, "<= 1 ms", jmespath="a[0].t") == 2000
    assert "finds nothing" in printed(repo, output, "<= 1", jmespath="b")
    assert "no single number" in printed(repo, output, "<= 1", jmespath="a[1].n")
    assert "no JSON" in printed(repo, "3", "<= 1", jmespath="a")
    assert "did not write old.json" in number(
        repo, {"old.json": "{}"}, measure="true", target="<= 1", jmespath="a", report="old.json"
    )


def test_hyperfine(repo):
    project_tool("hyperfine")
    run = "hyperfine -N --runs 2 --export-json b.json 'sleep 0.05'"
    assert 50 <= number(repo, measure=run, report="b.json", target="<= 1 ms") < 1000
    two = f"{run} 'sleep 0.1' && cat b.json"
    assert "2 benchmarks" in number(repo, measure=two, target="<= 1 ms")
    assert 100 <= number(repo, measure=two, jmespath="results[1].min", target="<= 1 ms") < 1000


@pytest.mark.slow
def test_pytest_benchmark(repo, monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)  # With it, the plugin measures nothing.
    test = "import time\ndef test_it(benchmark):\n    benchmark.pedantic(time.sleep, (0.02,), rounds=3)\n"
    fields = {"measure": "pytest -q --benchmark-json b.json", "report": "b.json"}
    assert 20 <= number(repo, {"test_it.py": test}, target="<= 1 ms", **fields) < 500
    assert 2 < number(repo, target=">= 1 ops", jmespath="benchmarks[0].stats.ops", **fields) <= 50
