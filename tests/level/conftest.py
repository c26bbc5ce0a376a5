import pytest

import bt_ai


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def refusal():
    def refusal(load, *args, **options):
        with pytest.raises(bt_ai.LoadError) as raised:
            load(*args, **options)
        (fault,) = raised.value.diagnostics
        return f"{fault.at.brief}: {fault.message}. {fault.fix}"

    return refusal
