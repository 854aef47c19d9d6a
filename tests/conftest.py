import atexit
import os
import tempfile

import pytest
from hypothesis import settings

# The tests already run on every core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

os.environ["ENCODER_LAB_JOBS"] = "1"

# No test may touch the workspaces of whoever runs it.
_store = tempfile.TemporaryDirectory()
atexit.register(_store.cleanup)
os.environ["ENCODER_LAB_FOLDER"] = _store.name

SLOWEST = ("test_browser", "test_pages", "test_learn_pages", "test_jobs", "test_cluster")

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.path.name.startswith(SLOWEST))  # so that no core is left with one at the end
    skip_without_the_language_model(items)


def skip_without_the_language_model(items):
    """Tests never download it: `make model` does."""
    from encoders.methods.embedding import DEFAULT_MODEL, obstacle

    if os.environ.get("CI") or not obstacle(DEFAULT_MODEL):
        return
    for item in items:
        if item.get_closest_marker("language_model") or "language_model" in item.name.partition("[")[2]:
            item.add_marker(pytest.mark.skip(reason="the language model is not on this machine; run make model"))
