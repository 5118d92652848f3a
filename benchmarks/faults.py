"""Ingests that are killed, run out of disk, race each other or lose a Dask worker, and a killed `reprocess`.

python -m benchmarks.faults

After each fault the store must hold what it did before or all of the batch, and a rerun must give all of it.
"""

import argparse
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from tests.ingestion.trials import OWN_MOUNTS, Tally, Trial


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    options = parser.parse_args()
    can_mount = shutil.which("unshare") and subprocess.run([*OWN_MOUNTS, "true"], check=False).returncode == 0
    faults = []
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as other:
        trial = Trial(Path(folder), pages=480)
        trials: dict[str, Callable[[], Tally] | None] = {
            "full disk": partial(trial.full_disks, range(40_000, 840_000, 80_000)) if can_mount else None,
            "limit on file size": partial(trial.refused_writes, (100, 5_000, 25_000, 35_000)),
            "two ingests and a reader": partial(trial.rivals, 5),
            "killed Dask worker": trial.lost_dask_worker if find_spec("distributed") else None,
            "killed ingest": partial(trial.kills, options.kills),
            "killed reprocess": lambda: Trial(Path(other), pages=960, restates=True).kills(options.kills),
        }
        for name, run in trials.items():
            if run is None:
                print(f"{name:26}cannot be tried on this machine")
                continue
            tally = run()
            seen = ", ".join(f"{what}: {count}" for what, count in sorted(tally.seen.items()))
            print(f"{name:26}{len(tally.faults)} faults; {seen}", flush=True)
            faults += tally.faults
    if faults:
        raise SystemExit("\n".join(faults))


if __name__ == "__main__":
    main()
