"""MPI programs for the tests."""

from pathlib import Path

from harness.process import ROOT, output_of

LIBRARIES = ("mpich", "openmpi")


def build_worlds(folder: Path) -> Path:
    """Puts tests/testbed/world.c in the folder as world.mpich and world.openmpi."""
    for library in LIBRARIES:
        output_of(f"mpicc.{library}", ROOT / "tests/testbed/world.c", "-o",
                  folder / f"world.{library}")
    return folder
