"""Quick versions of what `python -m benchmarks.faults` does at length."""

import errno
import itertools
import os
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

from tests.conftest import skip_outside_ci
from tests.ingestion.shops import Trap, add, product, products, response, rows
from tests.ingestion.trials import Trial, cluster, contents
from workbench import Workspace
from workbench.errors import StoreError, WorkbenchError
from workbench.ingestion import pool
from workbench.model import limits
from workbench.store import manifest, transaction
from workbench.store.manifest import read_manifest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("fault", "reason"), [("crash", "crashed its worker"), ("hang", "limit of 2 seconds")])
def test_a_page_that_ends_its_worker_is_one_failed_page_and_is_tried_again(workspace, monkeypatch, fault, reason):
    monkeypatch.setattr(limits, "PAGE_SECONDS", 2)
    summary = add(workspace, [product(0), Trap(product(1), fault), product(2)])
    assert (summary.added, summary.failed) == (3, 1)
    [(url, stated)] = rows(workspace, "SELECT source_url, status_reason FROM pages WHERE status = 'failed'")
    assert (url, reason in stated) == (product(1).url, True)
    again = add(workspace, products(3))
    assert (again.replaced, again.unchanged, again.failed) == (1, 2, 0)


def test_a_worker_that_dies_once_costs_no_page(workspace, tmp_path):
    summary = add(workspace, [product(0), Trap(product(1), "crash", once=tmp_path / "sprung")])
    assert (summary.added, summary.failed, (tmp_path / "sprung").exists()) == (2, 0, True)


def test_code_that_changed_under_a_running_program_is_refused(workspace, monkeypatch):
    monkeypatch.setattr(pool, "BUILD", "0.1.0+earlier")
    with pytest.raises(StoreError, match=r"not 0\.1\.0\+earlier.*restart"):
        add(workspace, products(1))
    assert not workspace.store.exists()


def test_a_fault_at_each_step_of_a_commit_leaves_all_or_nothing(workspace, tmp_path, monkeypatch):
    """Nothing is swept up, as after a kill."""
    add(workspace, products(1, week=1, markup=False))
    before = contents(workspace)
    whole = Workspace(shutil.copytree(workspace.path, tmp_path / "whole"))
    add(whole, products(3))
    after = contents(whole)
    for fatal in itertools.count():
        steps = itertools.count()

        def sync(_, steps=steps, fatal=fatal):
            if next(steps) == fatal:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        with monkeypatch.context() as patch, pytest.raises(StoreError, match="No space left"):
            patch.setattr(transaction, "_sweep", lambda *_: None)
            for module in (manifest, transaction):
                patch.setattr(module, "sync", sync)
            add(workspace, products(3))
        if contents(workspace) != before:
            break
    assert (fatal > 5, contents(workspace)) == (True, after)
    workspace.prune()
    assert len(list(workspace.store.path.rglob("*.parquet"))) == len(read_manifest(workspace.store.path))


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return Trial(tmp_path_factory.mktemp("faults"), pages=130)


def test_random_kills(trial):
    assert trial.kills(3).faults == []


def test_a_killed_reprocess_loses_nothing(tmp_path):
    trial = Trial(tmp_path, pages=40, restates=True)
    assert (trial.before != trial.after, trial.kills(1).faults) == (True, [])


def test_writes_that_the_system_refuses(trial):
    assert trial.refused_writes([4_000]).faults == []


def test_two_ingests_at_once_with_a_reader(trial):
    assert trial.rivals(1).faults == []


def test_an_interrupt_stops_a_hanging_worker_at_once(workspace):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        add(workspace, [Trap(product(1), "hang"), product(2)], per_shard=1, workers=2, progress=interrupt)
    assert not workspace.store.exists()
    assert not list(workspace.store.path.rglob("*.parquet"))


def test_ingests_from_two_threads_take_turns(workspace):
    with ThreadPoolExecutor(2) as threads:
        summaries = list(threads.map(lambda _: add(workspace, products(3)), range(2)))
    assert sorted(summary.added for summary in summaries) == [0, 3]


def test_a_cluster_that_loses_a_worker_gives_the_local_result(workspace, tmp_path):
    if not find_spec("distributed"):
        skip_outside_ci("needs Dask")
    pages = [*products(4), response(1, "js", product(1).fetched_at), *products(4, 1, markup=False)]
    add(workspace, pages)
    pages[4:6] = [pages[4], Trap(pages[5], "kill the Dask worker", once=tmp_path / "sprung")]
    remote = Workspace(tmp_path / "remote")
    with cluster(tmp_path) as (address, workers):
        add(remote, pages, per_shard=2, workers=None, scheduler=address)
        assert [worker.poll() for worker in workers].count(-signal.SIGKILL) == 1
    assert contents(remote) == contents(workspace)


def test_a_scheduler_needs_dask(workspace, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(WorkbenchError, match=r"pip install .\.\[cluster\]"):
        add(workspace, products(1), workers=None, scheduler="tcp://127.0.0.1:1")
