"""The example goals that ship with the project."""

import shutil

from tests.support.sandbox import PROJECT

EXAMPLES = PROJECT / ".goals-example"


def example(name):
    return (EXAMPLES / f"{name}.md").read_text()


def with_examples(repo):
    shutil.copytree(EXAMPLES, repo.root / ".goals")
    repo.commit("Add the example goals")
    return repo
