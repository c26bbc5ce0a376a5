"""Follows a page of the manual as a reader would, block by block, in an empty folder.

| A fenced block | What is done with it |
|---|---|
| any language, `title="NAME"` | It is written to that file. |
| `diff title="NAME"` | Its `-` and context lines, found once in the file, become `+` and context. |
| `sh` | Each line is run, with no shell, and must succeed. |
| `console` | The same for each `$ ` line; the lines below it are its output. |
| `python` | It is run. All of a page's blocks share one interpreter, which is not the tests'. |
| `text output` | It is what the block before it printed. |
| any language, `skip`; any other | Nothing. |

In an expected output, `...` stands for any text, and all white space counts as one space. A
command may fail if the output shown for it says `error` or `failed`.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

_FENCE = re.compile(r"^( *)(`{3,})(\w*)([^\n`]*)\n(.*?)^\1\2 *$", re.MULTILINE | re.DOTALL)
_INTERPRETER = """
import contextlib, io, json, os, sys, traceback
answers, names = os.fdopen(os.dup(1), "w"), {"__name__": "__main__"}
os.dup2(2, 1)
for line in sys.stdin:
    folder, where, code = json.loads(line)
    os.chdir(folder)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            error = exec(compile(code, where, "exec"), names)
        except BaseException:
            error = traceback.format_exc()
    print(json.dumps([printed.getvalue(), error]), file=answers, flush=True)
"""


@dataclass(frozen=True)
class Block:
    where: str
    language: str
    words: tuple
    text: str

    @property
    def title(self):
        return next((w.removeprefix("title=") for w in self.words if w.startswith("title=")), None)


def blocks(page):
    text = Path(page).read_text(encoding="utf-8")
    return [
        Block(
            f"{Path(page).name}:{text.count(chr(10), 0, found.start()) + 1}",
            found[3],
            tuple(shlex.split(found[4])),
            textwrap.dedent(found[5]) if found[1] else found[5],
        )
        for found in _FENCE.finditer(text)
    ]


def matches(expected, actual):
    parts = (re.escape(" ".join(part.split())) for part in expected.split("..."))
    return re.fullmatch(".*".join(parts), " ".join(actual.split())) is not None


def follow(page, folder, *, instead=None, env=None):
    """Does all that a page says. Returns the Reader, whose `done` lists the commands and blocks.

    `instead` maps the first words of a command that cannot simply be run (it installs, or it waits
    for a person) to `function(reader, words)`, which returns the output or None.
    """
    with Reader(folder, instead, env) as reader:
        for block in blocks(page):
            reader.do(block)
    return reader


class Reader:
    def __init__(self, folder, instead=None, env=None):
        self.folder = Path(folder)
        self.done = []
        self._instead = instead or {}
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
        self.env = inherited | {"PATH": path, "PYTHONUTF8": "1", "COLUMNS": "100"} | (env or {})
        self._python = None
        self._printed = ""

    def __enter__(self):
        return self

    def __exit__(self, *error):
        if self._python is not None:
            self._python.kill()
            self._python.communicate()

    def do(self, block):
        if "skip" in block.words:
            return
        if block.title and block.language == "diff":
            self._edit(block)
        elif block.title:
            (self.folder / block.title).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / block.title).write_text(block.text, encoding="utf-8")
        elif block.language == "sh":
            for line in block.text.replace("\\\n", "").splitlines():
                self._command(block, line, None)
        elif block.language == "console":
            for part in re.split(r"^\$ ", block.text, flags=re.MULTILINE)[1:]:
                line, _, expected = part.partition("\n")
                self._command(block, line, expected if expected.strip() else None)
        elif block.language == "python":
            self._execute(block)
        elif "output" in block.words:
            assert matches(block.text, self._printed), f"{block.where}: got\n{self._printed}"

    def run(self, words):
        """A command in the reader's folder, with what it printed to either stream as `stdout`."""
        return subprocess.run(
            words, cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL, timeout=600,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8",
        )  # fmt: skip

    def _edit(self, block):
        lines = block.text.splitlines()
        old, new = ("".join(f"{x[1:]}\n" for x in lines if x[:1] != sign) for sign in "+-")
        text = (self.folder / block.title).read_text(encoding="utf-8")
        assert text.count(old) == 1, f"{block.where}: it fits {text.count(old)} places"
        (self.folder / block.title).write_text(text.replace(old, new), encoding="utf-8")

    def _command(self, block, line, expected):
        words = shlex.split(line, comments=True)
        if not words:
            return
        self.done.append(shlex.join(words))
        starts = [start for start in self._instead if words[: len(start.split())] == start.split()]
        if starts:
            self._printed = self._instead[max(starts, key=len)](self, words) or ""
        elif words[0] == "mkdir":
            (self.folder / words[1]).mkdir()
        elif words[0] == "cd":
            self.folder = (self.folder / words[1]).resolve(strict=True)
        else:
            result = self.run(words)
            self._printed = result.stdout
            may_fail = re.search(r"\b(error|failed)\b", expected or "")
            assert may_fail or not result.returncode, f"{block.where}: {line}\n{result.stdout}"
        if expected is not None:
            assert matches(expected, self._printed), f"{block.where}: {line}\n{self._printed}"

    def _execute(self, block):
        if self._python is None:
            self._python = subprocess.Popen(
                [sys.executable, "-c", _INTERPRETER], cwd=self.folder, env=self.env,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8",
            )  # fmt: skip
        request = json.dumps([str(self.folder), block.where, block.text])
        print(request, file=self._python.stdin, flush=True)
        self._printed, error = json.loads(self._python.stdout.readline())
        assert error is None, f"{block.where}:\n{error}"
        self.done.append(block.where)
