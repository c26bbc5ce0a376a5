"""Coverage-guided fuzzing with Atheris, which `pip install atheris` brings.

    python tests/fuzz/guided.py TARGET [SECONDS]

Each new kind of failure is printed once with its input, and the run goes on.
"""

import sys
import tempfile
import traceback
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1]))
with atheris.instrument_imports(include=["bt_ai"], enable_loader_override=False):
    from support import fuzzing


def main(name, seconds="600"):
    failures = set()

    def one_input(data):
        try:
            fuzzing.attempt(name, data)
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            kind = (type(error), last.filename, last.lineno)
            if kind not in failures or isinstance(error, AssertionError):
                failures.add(kind)
                print(f"FAILURE {data!r}\n{traceback.format_exc(-4)}", flush=True)

    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(fuzzing.seeds(name)):
            Path(corpus, str(number)).write_bytes(seed)
        options = [f"-max_total_time={seconds}", "-timeout=20", "-max_len=2000"]
        atheris.Setup([sys.argv[0], corpus, *options], one_input)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
