"""The dashboard's pages."""

import os

# Visitors may use only the language models that were named at the start, so none can have a folder read.
os.environ.setdefault("ENCODER_LAB_LANGUAGE_MODELS", "")
