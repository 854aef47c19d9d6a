import atexit
import os
import tempfile

import pytest
from hypothesis import settings

# The tests already run on every core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# No test may touch the workspaces of whoever runs it.
_store = tempfile.TemporaryDirectory()
atexit.register(_store.cleanup)
os.environ["ENCODER_LAB_FOLDER"] = _store.name

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """Tests never download the language model: `make model` does."""
    from encoders.methods.embedding import DEFAULT_MODEL, obstacle

    if os.environ.get("CI") or not obstacle(DEFAULT_MODEL):
        return
    for item in items:
        if item.get_closest_marker("language_model") or "language_model" in item.name.partition("[")[2]:
            item.add_marker(pytest.mark.skip(reason="the language model is not on this machine; run make model"))
