"""Installed outside the checkout, by the manual's commands, each package runs a translation."""

import os
import re
import shutil
import sys

import pytest

from harness.manual import block_with
from harness.process import CLI, ROOT, output_of, run

BUILD = CLI.parents[1]
INSTALL = "docs/interfaces/install.md"


def bash(code, **variables):
    return output_of("bash", "-e", "-c", code, env={**os.environ, **variables}, timeout=900)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files as they are now, committed or not. The checkout may be shallow."""
    path = tmp_path_factory.mktemp("repository")
    names = output_of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--",
                      ".", ":!tests", cwd=ROOT)
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, path / name)
    output_of("bash", "-e", "-c", "git init -q -b main; git add .; git -c user.name=test "
              "-c user.email=test@example.com -c commit.gpgsign=false commit -q -m test", cwd=path)
    return path


@pytest.mark.parametrize("command", [
    block_with("docs/orchestrate.md", "sh", "pip install"),
    block_with("docs/interfaces/python.md", "sh", "pip install"),
    "pip wheel --no-deps ./clients/python; rm -r clients; pip install jobglot-*.whl",
], ids=["checkout", "git", "wheel"])
def test_python_package(command, repository, folder, daemon):
    shutil.copytree(repository / "clients/python", "clients/python")
    output_of(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    python = folder / "venv/bin/python"
    # With this value, pip builds with the setuptools at hand.
    bash(f'pip() {{ {python} -m pip "$@"; }}\n{command}', URL=repository.as_uri(),
         PIP_NO_INDEX="1", PIP_NO_BUILD_ISOLATION="0", PIP_NO_CACHE_DIR="1")
    printed = output_of(python, "-I", "-c", f"""
import importlib.metadata, pathlib, jobglot, jobglot.v1.backend_plugin_pb2_grpc
print("jobglot", importlib.metadata.version("jobglot"))
print(jobglot.Client("{daemon.address}").translate(pathlib.Path("a.yaml"), "slurm"))""")
    assert printed.startswith(output_of(CLI, "--version"))
    assert "#SBATCH --job-name=first" in printed
    (package,) = folder.glob("venv/lib/*/site-packages/jobglot")
    assert (package / "py.typed").exists() and (package / "v1/job_pb2.pyi").exists()


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    path = tmp_path_factory.mktemp("packages")
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", path, timeout=900)
    return {package.name.partition("_")[0]: package for package in path.glob("*.deb")}


def test_debian_package_of_the_programs(packages, folder):
    depends = output_of("dpkg-deb", "--field", packages["jobglot"], "Depends")
    for library in ("libgrpc++", "libprotobuf", "libyaml", "libsimdjson", "libcurl4", "libc6"):
        assert library in depends
    assert "-dev" not in depends
    output_of("dpkg-deb", "--extract", packages["jobglot"], "root")
    usr = folder / "root/usr"
    assert sorted(each.name for each in usr.iterdir()) == ["bin", "share"]
    assert (usr / "share/zsh/vendor-completions/_jobglot").exists()
    assert "#SBATCH" in output_of(usr / "bin/jobglot", "convert", "a.yaml", "--to", "slurm")
    assert "libcurl" not in output_of("ldd", usr / "bin/jobglot")  # Loading it slows the start.
    assert output_of(usr / "bin/jobglotd", "--version").startswith("jobglotd ")


def test_cmake_package(packages, prefix, folder):
    output_of("dpkg-deb", "--extract", packages["libjobglot-dev"], "root")
    assert [each.name for each in folder.glob("root/usr/include/*")] == ["jobglot"]
    assert list(folder.glob("root/usr/lib/**/jobglot-config.cmake"))

    shutil.copytree(ROOT / "examples", "examples")
    (config,) = prefix.glob("lib*/**/jobglot-targets.cmake")
    assert not re.search(f"{re.escape(str(ROOT))}|(?i:grpc)", config.read_text())
    # Code for link-time optimisation would tie the archive to one version of one compiler.
    assert ".gnu.lto_" not in output_of("readelf", "--sections", "--wide", *prefix.rglob("*.a"))
    printed = bash(block_with(INSTALL, "sh", "examples/embed"), PREFIX=str(prefix),
                   LDFLAGS="-fno-lto")
    assert "#SBATCH --account=research\n" in printed
    assert "grpc" not in output_of("ldd", "build-embed/embed")
    refused = run("build-embed/embed", "a.yaml", "slurm", "nowhere", "examples/sites/ray-lab.yaml")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "UNKNOWN_PROFILE" in refused.stderr


def test_cmake_project_from_a_git_url(repository, folder):
    """Compiles only the example, unless JOBGLOT_FULL_BUILD is set: the engine takes minutes."""
    shutil.copytree(ROOT / "examples", "examples")
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(outer CXX)\n"
        f"{block_with(INSTALL, 'cmake', 'FetchContent')}add_subdirectory(examples/embed)\n")
    output_of("cmake", "-B", "out", "-G", "Ninja", f"-DURL={repository.as_uri()}", timeout=900)
    cache = (folder / "out/CMakeCache.txt").read_text()
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache
    assert not re.search("gRPC_DIR|GTest_DIR|CPACK_PACKAGE", cache)
    if os.environ.get("JOBGLOT_FULL_BUILD"):
        output_of("ninja", "-C", "out", "-j2", "embed", timeout=3600)
        assert "#SBATCH" in output_of("out/examples/embed/embed", "a.yaml", "slurm", "ray-lab",
                                      "examples/sites/ray-lab.yaml")
    else:
        output_of("ninja", "-C", "out", "jobglot_public_headers")
        commands = output_of("ninja", "-C", "out", "-t", "commands", "embed").splitlines()
        (compile_example,) = (line for line in commands if line.endswith("embed/main.cc"))
        output_of("bash", "-c", f"{compile_example} -fsyntax-only", cwd="out", timeout=900)
