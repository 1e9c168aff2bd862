import importlib.util
import shutil

import pytest
from support_docker import engine

from repro_nb.core.errors import UnreachableError
from repro_nb.execution.kernels import choose_kernel
from repro_nb.execution.packages import provide


@pytest.mark.parametrize(
    "kernel", ["local", pytest.param("docker", marks=pytest.mark.long), "apptainer"], indirect=True
)
def test_extra_packages_are_installed_once_and_only_where_asked(kernel, run, wheel, home):
    wheels = [
        wheel("repro_test_top", "from repro_test_leaf import *", ["repro_test_leaf", "traitlets"]),
        wheel("repro_test_leaf", "answer = 42"),
    ]
    cell = "from repro_test_top import answer; emit(answer=answer)"
    provide(kernel, ["repro_test_top>=1", "ipykernel"])
    for path in wheels:
        path.unlink()

    _, result = run(kernel, cell, requirements=["ipykernel", "Repro-Test-Top >= 1"])
    if kernel.kind == "docker":
        assert result.kernel.image_id != kernel.image_id
        engine().images.remove(result.kernel.image_id)

    assert result.events[0]["answer"] == 42
    assert run(kernel, cell)[1].failure.name == "ModuleNotFoundError"
    assert importlib.util.find_spec("repro_test_top") is None
    assert list(home.rglob("traitlets")) == []


def test_requirements_already_met_need_no_install(kernel, run, home):
    met = ["ipykernel>=6", "pyzmq", "absent; python_version < '3'"]
    assert run(kernel, requirements=met)[1].kernel == kernel
    assert not (home / "packages").exists()


def test_for_apptainer_no_package_is_built_on_the_host(apptainer_kernel, wheel, tmp_path):
    (source := tmp_path / "repro_test_source-1.0").mkdir()
    (source / "backend.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    system = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    (source / "pyproject.toml").write_text(system)
    shutil.make_archive(tmp_path / "wheels" / source.name, "gztar", tmp_path, source.name)
    for kernel, ran in ((apptainer_kernel, False), (choose_kernel("local"), True)):
        with pytest.raises(UnreachableError):
            provide(kernel, ["repro_test_source"])
        assert (tmp_path / "ran").exists() == ran


def test_a_package_that_is_not_at_hand_offline(home):
    with pytest.raises(
        UnreachableError, match=r"repro-test-absent.*OFFLINE.*LINKS.*ALLOW=packages"
    ):
        provide(choose_kernel("local"), ["repro_test_absent"])
    assert [path for path in (home / "packages").iterdir() if path.is_dir()] == []
