#!/usr/bin/env bash
# Install the wheel in a new environment outside the checkout, and run the report and the notebooks there.
#   check_install.sh oldest   on this Python, with every dependency at its lower bound. It also runs most tests
#   check_install.sh newest   on the newest Python that conda-forge has, with the newest dependencies
# Needs uv, and for the newest Python micromamba.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

case "${1:-}" in
oldest)
  uv venv --quiet --python "${PYTHON:-python3}" env
  resolution=lowest-direct
  comparison=--nbval-lax # older libraries draw and print a little differently
  ;;
newest)
  micromamba create --yes --quiet --prefix "$work/env" --channel conda-forge python
  resolution=highest
  comparison=--nbval
  ;;
*)
  echo "Usage: $0 oldest|newest" >&2
  exit 2
  ;;
esac
export PATH=$work/env/bin:$PATH UV_PYTHON=$work/env/bin/python

uv build --quiet --wheel --out-dir dist "$checkout"
uv pip install --quiet --compile-bytecode --resolution "$resolution" --requirement "$checkout/pyproject.toml" --extra research
uv pip freeze --quiet >held.txt
uv pip install --quiet --constraint held.txt dist/*.whl nbval
python -c 'import pandas, sys; print("Python", sys.version.split()[0], "with pandas", pandas.__version__)'

harness report --out report.html
grep -q "What to do" report.html
harness init mine
pytest --quiet "$comparison" --nbval-current-env mine

if [ "$1" = oldest ]; then
  # An old library can give a wrong answer with no error, which the notebooks alone would let through.
  uv pip install --quiet --constraint held.txt hypothesis pexpect
  cd "$checkout"
  pytest --quiet --disable-warnings -p no:cacheprovider \
    tests/{analysis,audits,chats,cli,labels,patterns,released,runs,tuning} tests/conformance/test_conformance.py
fi
