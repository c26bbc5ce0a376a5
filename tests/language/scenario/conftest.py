from support.project import project  # noqa: F401 - a fixture
