import atexit
import os
import tempfile

from hypothesis import settings

# The tests already run on every core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# No test may touch the workspaces of whoever runs it.
_store = tempfile.TemporaryDirectory()
atexit.register(_store.cleanup)
os.environ["ENCODER_LAB_FOLDER"] = _store.name

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
