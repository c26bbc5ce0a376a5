import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INSTALLED_AS = {
    "bt_ai": "bt_ai",
    **{name: f"bt_ai/{name}" for name in ("behaviours", "agents_yaml", "debugger")},
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A clean copy, with an sdist and the wheel that is made from that sdist."""
    copy = tmp_path_factory.mktemp("source")
    for name in INSTALLED_AS:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("*cache*", "*.pyc"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    words = [sys.executable, "-m", "build", "--no-isolation"]
    done = subprocess.run(words, cwd=copy, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return copy


def files_under(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_the_wheel_holds_every_source_and_data_file_under_one_import_name(built):
    with zipfile.ZipFile(next(built.glob("dist/*.whl"))) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    wanted = {f"{to}/{f}" for name, to in INSTALLED_AS.items() for f in files_under(built / name)}
    assert held == wanted
    assert {"bt_ai/py.typed", "bt_ai/fonts/DejaVuSans.ttf"} < held


def test_the_sdist_holds_them_too_with_the_licence(built):
    with tarfile.open(next(built.glob("dist/*.tar.gz"))) as sdist:
        held = {name.partition("/")[2] for name in sdist.getnames()}
    wanted = {f"{name}/{file}" for name in INSTALLED_AS for file in files_under(built / name)}
    assert (wanted | {"LICENSE", "README.md"}) - held == set()
