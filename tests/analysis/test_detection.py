from random import Random

import pytest
from scipy.stats import hypergeom

from workbench.analysis.detection import chance


@pytest.mark.parametrize("size", [5, 50, 5_000, 500_000])
def test_chance_is_fishers_one_sided_test(size):
    random = Random(size)
    for _ in range(20):
        total, before, rate = random.randint(1, size), random.randint(1, size), random.random()
        failing, failing_before = min(round(total * rate) + random.randint(0, 3), total), round(before * rate)
        expected = hypergeom.sf(failing - 1, total + before, failing + failing_before, total)
        assert chance(failing, total, failing_before, before) == pytest.approx(expected, rel=1e-6)
