#!/usr/bin/env bash
# Installs what the action's tests need beyond Python packages: GitHub's own artifact client, and
# actionlint, which goes into the folder given (by default .venv/bin).
set -euo pipefail
cd "$(dirname "$0")/../../.."
bin=$(realpath "${1:-.venv/bin}")

npm ci --prefix tests/github/official_client --ignore-scripts --no-audit --no-fund --loglevel=error

if [ -x "$bin/actionlint" ] || hash actionlint 2>/dev/null; then exit 0; fi
if hash micromamba 2>/dev/null; then
    micromamba create --yes --quiet --prefix "$bin/../actionlint" --channel conda-forge actionlint
    ln -sf ../actionlint/bin/actionlint "$bin/actionlint"
else
    GOBIN=$bin go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
fi
