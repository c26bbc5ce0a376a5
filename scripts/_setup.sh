# Sourced by the other scripts: makes .venv, and installs the project into it when that is due.
# Usage: [use_lowest_versions;] set_up [EXTRA]. Afterwards $root is the checkout and $bin holds the
# programs.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
bin=$venv/bin
constraints=$root/constraints.txt

use_lowest_versions() {
  venv=$root/.venv-lowest
  bin=$venv/bin
  constraints=$venv.txt
  "$(find_python)" "$root/scripts/lowest_versions.py" >"$constraints"
}

find_python() {
  local candidate
  for candidate in ${PYTHON:-} python3.1{1,2,3,4} python3 python; do # Dear PyGui has no wheel for 3.15
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  echo "bt-ai needs Python 3.11 or newer. Install it, or name it in \$PYTHON." >&2
  return 1
}

set_up() {
  local extra=${1:-} wanted stamp python
  wanted="$root $(cat "$root/pyproject.toml" "$constraints" | cksum)"
  stamp=$venv/installed-${extra:-plain}
  [ -x "$bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
  if ! "$bin/python" -m pip --version >/dev/null 2>&1; then
    python=$(find_python)
    echo "Making ${venv##*/} ..." >&2
    if ! "$python" -m venv --clear "$venv" >&2; then
      echo "Python's venv module is needed. On Debian: apt-get install python3-venv" >&2
      return 1
    fi
  fi
  echo "Installing bt-ai and what it needs ..." >&2
  "$bin/python" -m pip install --quiet --disable-pip-version-check \
    --constraint "$constraints" --editable "$root${extra:+[$extra]}" >&2
  echo "$wanted" >"$stamp"
  echo "$wanted" >"$venv/installed-plain"
}
