#!/bin/sh
# Installs the real programs that the tests drive into .tools/, at pinned versions.
set -eu
cd "$(dirname "$0")/.."

packages="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0 opencode-ai@1.19.5
husky@9.1.7 lefthook@2.3.3 prettier@3.10.3 jest@30.5.2 vitest@4.1.12"

[ "$(cat .tools/installed 2>/dev/null)" = "$packages" ] && exit 0
if ! command -v npm >/dev/null || ! command -v node >/dev/null; then
  echo "Node is not installed, so the tests that drive real agent clients will be skipped."
  exit 0
fi
echo "Installing the agent clients that the tests drive into .tools/ (about 1.3 GB, once)."
mkdir -p .tools
npm install --prefix .tools --no-save --no-audit --no-fund --ignore-scripts --loglevel=error $packages
# These two only put the binary from their platform package in place.
(cd .tools/node_modules/@anthropic-ai/claude-code && node install.cjs)
(cd .tools/node_modules/opencode-ai && node postinstall.mjs)
printf '%s' "$packages" >.tools/installed
