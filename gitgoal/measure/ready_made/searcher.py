"""The program that `matches.py` starts. It may import only the standard library."""

import json
import os
import re
import sys


def main() -> None:
    request = json.load(sys.stdin)
    search = re.compile(request["regex"]).search
    files = count = 0
    lines: list[str] = []
    for path in request["paths"]:
        if os.path.islink(path) or not os.path.isfile(path):
            continue
        with open(path, "rb") as file:
            if b"\0" in file.read(8000):  # As git tells a binary file.
                continue
            file.seek(0)
            files += 1
            for number, content in enumerate(file, 1):
                line = content.decode(errors="replace").rstrip("\r\n")
                if search(line):
                    count += 1
                    if count <= request["listed"]:
                        lines.append(f"{path}:{number}: {line.strip()[:200]}")
    json.dump({"files": files, "count": count, "lines": lines}, sys.stdout)


if __name__ == "__main__":
    main()
