"""Fixtures for tests on the real managers. A manager starts when a test first asks for it."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest

from harness.api_server import ApiServer
from harness.crds import install_crds
from harness.deployment import built_image
from harness.gridengine import GridEngine
from harness.htcondor import HTCondor
from harness.kubernetes import Kubernetes
from harness.nomad import Nomad
from harness.ray import Ray
from harness.slurm import Slurm
from harness.teams import Teams
from harness.testbed import MPI_IMAGE, Managers


@pytest.fixture(scope="session")
def managers() -> Managers:
    return Managers()


@pytest.fixture(scope="session")
def images(managers: Managers) -> None:
    """The registry, with the images that harness.testbed names, and podman."""
    managers.require("containers")
    managers.push_images()


@pytest.fixture(scope="session")
def mpi_image(managers: Managers, kubernetes_cluster: None) -> str:
    """In the registry and on Kubernetes' node, so that no test waits for its pull."""
    managers.push_images("mpi-image.sh")
    with closing(Kubernetes()) as client:
        client.kubectl("run", "pull", f"--image={MPI_IMAGE}", "--restart=Never", "--", "true")
        assert client.outcome("pod/pull", timeout=1200).succeeded
    return MPI_IMAGE


@pytest.fixture(scope="session")
def image(images: None) -> Iterator[str]:
    """Jobglot's own, for the tests of the group "deployment"."""
    with built_image() as name:
        yield name


@pytest.fixture(scope="session")
def apptainer(managers: Managers, images: None) -> None:
    """For Slurm jobs that have an image."""
    managers.require("apptainer")


@pytest.fixture(scope="session")
def kubernetes_cluster(managers: Managers, images: None) -> None:
    managers.require("kubernetes")


@pytest.fixture(scope="session")
def crds(kubernetes_cluster: None) -> None:
    """The API server knows JobSet, RayJob and Kueue's kinds. Their operators do not run."""
    install_crds()


@pytest.fixture(scope="session")
def slurm_cluster(managers: Managers) -> None:
    managers.require("slurm")


@pytest.fixture
def kubernetes(kubernetes_cluster: None) -> Iterator[Kubernetes]:
    client = Kubernetes()
    yield client
    client.close()


@pytest.fixture(scope="module")
def api_server(managers: Managers, tmp_path_factory: pytest.TempPathFactory) -> Iterator[ApiServer]:
    """One that no other file's tests see."""
    managers.require("kubernetes")
    with ApiServer(tmp_path_factory.mktemp("api-server")) as running:
        yield running


@pytest.fixture
def teams(api_server: ApiServer, tmp_path: Path) -> Iterator[Teams]:
    with Teams(api_server, tmp_path) as made:
        yield made


@pytest.fixture
def slurm(slurm_cluster: None, tmp_path: Path) -> Iterator[Slurm]:
    client = Slurm(tmp_path)
    yield client
    client.close()


@pytest.fixture(scope="session")
def mpi_image_on_slurm(slurm_cluster: None, apptainer: None, mpi_image: str,
                       tmp_path_factory: pytest.TempPathFactory) -> None:
    """In the caches of both users. Apptainer can take longer to pack it than a test waits."""
    for as_user in (False, True):
        with closing(Slurm(tmp_path_factory.mktemp("pull"))) as client:
            if as_user:
                client.become_user()
            script = f"#!/bin/sh\napptainer pull docker://{mpi_image}\n"
            outcome = client.run([script], timeout=1200)
        assert outcome.succeeded, outcome.output


@pytest.fixture(scope="session")
def slurm24_cluster(managers: Managers) -> dict[str, str]:
    """The environment for the clients of Slurm 24.11, which have the same names as 22.05's."""
    return managers.environment_of("slurm24")


@pytest.fixture
def slurm24(slurm24_cluster: dict[str, str], tmp_path: Path) -> Iterator[Slurm]:
    client = Slurm(tmp_path, slurm24_cluster)
    yield client
    client.close()


@pytest.fixture(params=["slurm", "slurm24"])
def each_slurm(request: pytest.FixtureRequest) -> Slurm:
    """Runs the test once on each version. Jobs on 24.11 have no Python."""
    client: Slurm = request.getfixturevalue(request.param)
    return client


@pytest.fixture(scope="session")
def ray(managers: Managers) -> Ray:
    managers.require("ray")
    return Ray()


@pytest.fixture
def gridengine(managers: Managers, tmp_path: Path) -> GridEngine:
    managers.require("gridengine")
    return GridEngine(tmp_path)


@pytest.fixture
def htcondor(managers: Managers) -> Iterator[HTCondor]:
    managers.require("htcondor")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield HTCondor(Path(folder))


@pytest.fixture(scope="session")
def nomad(managers: Managers) -> Nomad:
    managers.require("nomad")
    return Nomad()
