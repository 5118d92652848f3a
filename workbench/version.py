"""Which code made a record."""

from importlib.metadata import version

VERSION = version("markup-workbench")

# Raising the number makes every workspace redo its records. `python -m tests.extractor_version` raises it, and pins
# beside it a digest of what the sample pages give, which a test compares.
EXTRACTOR_VERSION = "31"
EXTRACTOR_DIGEST = "fcc843716b532aa9"

BUILD = f"{VERSION}+{EXTRACTOR_VERSION}"  # the workers of an ingest must all have the same
