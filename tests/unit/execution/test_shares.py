import pytest

from repro_nb.execution import limits
from repro_nb.execution.limits import disk_limit, kernels_that_fit, memory_limit, memory_share

GIB = 2**30


@pytest.mark.parametrize(
    ("chosen", "kernels", "each"), [("", 6, 2), ("1g", 12, 1), ("5g", 2, 5), ("64g", 1, 64)]
)
def test_the_kernels_that_fit_stay_within_the_machine(monkeypatch, chosen, kernels, each):
    monkeypatch.setenv("REPRO_NB_MEMORY", chosen)
    assert kernels_that_fit(16 * GIB, 2 * GIB) == kernels
    for name, value in memory_share(16 * GIB, kernels).items():
        monkeypatch.setenv(name, value)
    assert memory_limit(16 * GIB) == each * GIB


@pytest.mark.skipif(not limits.Path("/proc/self/cgroup").exists(), reason="needs Linux")
def test_a_control_groups_limit_is_the_machines_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CGROUPS", str(tmp_path))
    assert limits.machine_memory() > GIB
    (tmp_path / "memory").mkdir()
    for file in ("memory.max", "memory/memory.limit_in_bytes"):
        (tmp_path / file).write_text(f"{GIB}\n")
    assert limits.machine_memory() == GIB


def test_a_container_gets_half_of_the_free_disk_and_20_gib_at_most():
    assert [disk_limit(free * GIB) for free in (8, 900)] == [4 * GIB, 20 * GIB]
