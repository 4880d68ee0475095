from hypothesis import given
from hypothesis import strategies as st

from gitgoal.model.tree import build_tree
from tests.support.summaries import summary


def outline(nodes):
    return [(node.depth, node.summary.id, node.summary.progress) for node in nodes]


FAMILY = [
    summary("a1", parent="a", progress=100, total=1, status="completed"),
    summary("top"),
    summary("a", parent="top", progress=20, total=2),
    summary("b", parent="top", progress=10, total=1),
    summary("dropped", parent="top", status="abandoned"),
]


def test_progress_rolls_up_through_each_level_without_abandoned_goals():
    tree = build_tree(FAMILY)
    assert outline(tree.nodes) == [
        (0, "top", 35),
        (1, "a", 60),
        (2, "a1", 100),
        (1, "b", 10),
        (1, "dropped", 0),
    ]
    assert tree.faults == []


def test_a_filtered_tree_keeps_the_ancestors():
    assert [node.summary.id for node in build_tree(FAMILY).leading_to({"a1"})] == ["top", "a", "a1"]


def test_a_parent_is_not_at_100_until_every_child_is():
    done = [summary(f"c{n}", parent="top", progress=100) for n in range(9)]
    assert build_tree([summary("top"), *done]).nodes[0].summary.progress == 100
    almost = summary("last", parent="top", progress=99)
    assert build_tree([summary("top"), *done, almost]).nodes[0].summary.progress == 99


def test_an_ended_parent_keeps_its_final_score():
    rows = [summary("top", status="closed", progress=70), summary("child", parent="top")]
    assert build_tree(rows).nodes[0].summary.progress == 70


def test_a_missing_parent_and_a_cycle_are_named():
    parents = {"tail": "a", "a": "b", "b": "a", "orphan": "gone", "self": "self"}
    tree = build_tree([summary(goal_id, parent=parent) for goal_id, parent in parents.items()])
    assert [fault[:2] for fault in tree.faults] == [
        ("a", "its parents form a cycle: a > b > a"),
        ("orphan", "its parent 'gone' does not exist"),
        ("self", "its parents form a cycle: self > self"),
    ]


def test_a_chain_deeper_than_the_stack():
    rows = [summary(f"g{n}", parent=f"g{n - 1}" if n else None) for n in range(5000)]
    assert build_tree(rows).nodes[-1].depth == 4999


@given(st.lists(st.none() | st.integers(0, 9), max_size=9))
def test_no_goal_vanishes_whatever_the_parents(parents):
    rows = [summary(f"g{n}", parent=None if up is None else f"g{up}") for n, up in enumerate(parents)]
    assert sorted(node.summary.id for node in build_tree(rows).nodes) == [row.id for row in rows]
