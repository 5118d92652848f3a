"""Changing a store: adding pages, redoing their records, and erasing.

`ingest` and `reprocess` hand shards to the `pool`, whose processes run `worker`. An ingest finds `matches` among the
stored pages, has the others extracted (`extract`) and stages their `rows`. `context` then redoes the records that
depend on other pages."""
