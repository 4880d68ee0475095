"""The reports that a command wrote. One left by an earlier run says nothing of this code."""

import os
from collections.abc import Iterable

from gitgoal.measure.figure import Unreadable
from gitgoal.measure.runners.junit import stamps
from gitgoal.store.files import read_bytes


class Written:
    """Made just before the command runs. Each name is a file or a glob."""

    def __init__(self, root: str, names: Iterable[str]) -> None:
        self._root = root
        self._before = {name: stamps(root, name) for name in names if not os.path.isdir(f"{root}/{name}")}

    def texts(self) -> list[str]:
        paths = {
            path: None
            for name, before in self._before.items()
            for path, stamp in stamps(self._root, name).items()
            if before.get(path) != stamp
        }
        return [(read_bytes(path) or b"").decode("utf-8-sig", "replace") for path in paths]

    def only(self, report: str) -> str:
        texts = self.texts()
        if len(texts) != 1:
            fix = "name one" if texts else "have it do so, or mend `report`"
            raise Unreadable(
                f"the command {'wrote several of' if texts else 'did not write'} {report}; {fix}"
            )
        return texts[0]
