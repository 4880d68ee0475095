"""Small projects of each ordinary kind, installed with the real tools. Each has one check, which fails."""

import json
import os
import subprocess
import sys
from functools import partial
from typing import NamedTuple

from tests.support.sandbox import Sandbox
from tests.support.tools import installer_settings, rust, system_tool


class Project(NamedTuple):
    repo: Sandbox
    check: str
    fix: str
    """A shell line that makes the check pass."""


def sh(command, folder, env=None):
    """In `env`, or else the test's own environment, and able to reach the package index."""
    env = {**(env or os.environ), **installer_settings(), "UV_PYTHON_DOWNLOADS": "never"}
    return subprocess.run(command, shell=True, cwd=folder, env=env, capture_output=True, text=True)


def succeed(command, folder, env=None):
    done = sh(command, folder, env)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout.strip()


def _create(folder, files, install="true"):
    repo = Sandbox.create(folder)
    for name, content in files.items():
        repo.write(name, content if isinstance(content, str) else json.dumps(content))
    succeed(install, repo.root)
    repo.commit("Start")
    return repo


def _replace(path):
    # Of another length: Python takes a cached module for current if its size and its second are the same.
    return f"sed -i.old s/broken/fixed/ {path} && rm {path}.old"


def python_project(folder, installer="pip", backend="setuptools", layout="src"):
    """An editable install in `.venv`. With a flat layout, setuptools installs an import hook."""
    module = "src/shop/__init__.py" if layout == "src" else "shop/__init__.py"
    build = {"setuptools": "setuptools.build_meta", "hatchling": "hatchling.build"}[backend]
    pyproject = (
        f'[build-system]\nrequires = ["{backend}"]\nbuild-backend = "{build}"\n'
        '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["pytest"]\n'
    )
    files = {
        "pyproject.toml": pyproject,
        module: 'STATE = "broken"\n',
        "tests/test_shop.py": 'import shop\n\n\ndef test_state():\n    assert shop.STATE == "fixed"\n',
        # uv's `.venv` ignores itself.
        ".gitignore": "__pycache__/\n*.egg-info/\n" + (".venv/\n" if installer == "pip" else ""),
    }
    install = {
        "pip": f"{sys.executable} -m venv .venv && .venv/bin/pip install --no-compile -e .",
        "uv": f"uv sync --python {sys.executable}",
    }
    return Project(_create(folder, files, install[installer]), ".venv/bin/pytest -q", _replace(module))


_NPM_TOOL = {
    "tool/package.json": {"name": "@acme/tool", "version": "1.0.0", "bin": {"expect-fixed": "cli.js"}},
    "tool/cli.js": "#!/usr/bin/env node\n"
    "const state = require(require.resolve(process.argv[2], {paths: [process.cwd()]}))\n"
    "process.exit(state === 'fixed' ? 0 : 1)\n",
    ".gitignore": "node_modules/\n",
}
_NPM_INSTALL = "npm pack ./tool && rm -r tool && npm install --offline --no-audit -D ./acme-tool-1.0.0.tgz"


def npm_project(folder):
    system_tool("node"), system_tool("npm")
    files = {
        "package.json": {"name": "shop", "version": "1.0.0", "scripts": {"test": "expect-fixed ./index.js"}},
        "index.js": "module.exports = 'broken'\n",
    }
    return Project(_create(folder, _NPM_TOOL | files, _NPM_INSTALL), "npm test", _replace("index.js"))


def npm_workspace(folder):
    """One package imports another by name, through npm's link."""
    system_tool("node"), system_tool("npm")
    app = {"name": "app", "dependencies": {"@shop/lib": "*"}, "scripts": {"test": "expect-fixed ./index.js"}}
    files = {
        "package.json": {"name": "shop", "workspaces": ["packages/*"]},
        "packages/app/package.json": app,
        "packages/app/index.js": "module.exports = require('@shop/lib')\n",
        "packages/lib/package.json": {"name": "@shop/lib", "version": "1.0.0"},
        "packages/lib/index.js": "module.exports = 'broken'\n",
    }
    repo = _create(folder, _NPM_TOOL | files, _NPM_INSTALL)
    return Project(repo, "npm test --workspace app", _replace("packages/lib/index.js"))


def cargo_crate(folder):
    """It depends on `../lib`, which is outside the repository, and has been built."""
    rust()
    package = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    library = {"Cargo.toml": package.format("wanted"), "src/lib.rs": 'pub const STATE: &str = "fixed";\n'}
    _create(folder.parent / "lib", library)
    files = {
        "Cargo.toml": package.format("shop") + '[dependencies]\nwanted = { path = "../lib" }\n',
        "src/lib.rs": 'pub const STATE: &str = "broken";\n'
        "#[test]\nfn state() { assert_eq!(STATE, wanted::STATE) }\n",
        ".gitignore": "/target\n",
    }
    repo = _create(folder, files, "cargo build --offline")
    return Project(repo, "cargo test --offline --lib", _replace("src/lib.rs"))


def add_submodule(repo, source, path):
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", str(source.root), path)
    repo.git("-c", "protocol.file.allow=always", "submodule", "update", "--init", "--recursive")
    repo.commit(f"Add {path}")


def submodule_project(folder):
    """The check reads `lib/inner`, a submodule's submodule. Neither can be fetched any more."""
    inner = _create(folder.parent / "origins/inner", {"wanted": "fixed\n"})
    library = _create(folder.parent / "origins/lib", {"version": "1\n"})
    add_submodule(library, inner, "inner")
    repo = _create(folder, {"state": "broken\n"})
    add_submodule(repo, library, "lib")
    succeed("rm -rf origins", folder.parent)
    return Project(repo, "cmp state lib/inner/wanted", _replace("state"))


def dotenv_project(folder):
    files = {
        "state": "broken\n",
        "test.sh": '. ./.env && test "$(cat state)" = "$WANTED"\n',
        ".env": "WANTED=fixed\n",
        ".gitignore": ".env\n",
    }
    return Project(_create(folder, files), "sh test.sh", _replace("state"))


# Each takes the folder to make. Those in INSTALLED are slow.
PLAIN = {"submodule": submodule_project, "dotenv": dotenv_project}
INSTALLED = {
    "pip": python_project,
    "pip-flat": partial(python_project, layout="flat"),
    "uv": partial(python_project, installer="uv", backend="hatchling"),
    "uv-flat": partial(python_project, installer="uv", layout="flat"),
    "npm": npm_project,
    "npm-workspace": npm_workspace,
    "cargo": cargo_crate,
}
