def pytest_collection_modifyitems(items):
    """The window tests are the longest, so they go first and no worker is left waiting for one."""
    items.sort(key=lambda item: item.get_closest_marker("window") is None)
