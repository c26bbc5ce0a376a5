"""The errors that bt-ai raises on purpose. Their text is written for the person who caused them."""


class Error(Exception):
    """The base of every error that bt-ai raises on purpose."""


class UsageError(Error, ValueError):
    """A call was given a name or a value that it cannot use."""

    def __init__(self, *args: object, fix: str = "") -> None:
        """`fix` is kept apart from the message, for a caller that will give both a position."""
        super().__init__(*args)
        self.message, self.fix = super().__str__(), fix

    def __str__(self) -> str:
        return f"{self.message}. {self.fix}" if self.fix else self.message


class SnapshotError(Error, ValueError):
    """A snapshot cannot be made, or does not fit what it is restored into."""


class TickError(Error):
    """A leaf or an expression failed in a tick. The original exception is the `__cause__`."""

    def __init__(self, message: str, *, node: int = 0, entity: int = 0, tick: int = 0) -> None:
        super().__init__(message)
        self.node = node
        self.entity = entity
        self.tick = tick


def raise_first(errors: list[TickError]) -> None:
    """Raises the error of the agent with the lowest id, if there is any."""
    if errors:
        raise min(errors, key=lambda error: error.entity)
