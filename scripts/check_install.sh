#!/usr/bin/env bash
# Install the package in a new environment outside the checkout, and use it as a user would.
#   check_install.sh         from a wheel built here
#   check_install.sh SOURCE  from another source, such as git+file://$PWD
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"${PYTHON:-python3}" -m venv env
export PATH=$work/env/bin:$PATH
if [ $# -eq 0 ]; then
  pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
  set -- dist/*.whl
fi
pip install --quiet --no-compile "$1" nbval

harness report --out report.html
grep -q "Recommended config" report.html
harness init mine
pytest --quiet --nbval --nbval-current-env mine
