"""sbatch's own line beside the real sbatch, and included files on the real managers."""

import hashlib
import json
import re
import shlex

import pytest
import yaml

from harness.cli import jobglot
from harness.process import run
from harness.testbed import BUSYBOX_IMAGE, SHELL_IMAGE

# The script's directives, with "|" between their lines, and the options of the command line.
LINES = [
    ("-t 5 -p batch -A lab", "-Ht7 --part gpu"),
    ("--array=1-3 --mem=1G -c 2", "--arr 4-5%1 --mem 2G -c4"),
    ("--gres=gpu:1 --export=A=1", "--gres=gpu:a100:2 --export=ALL,B=2"),
    ("--mail-type=END --requeue", "--mail-type=FAIL --no-requeue"),
    ("--mail-type=END --nice=3", "--mail-type=NONE --nice"),
    ("-o a.out -N2", "-o 'b #1.out' -N1 -N3 --comment '$HOME \"x\"' --"),
    ("-t 5 -n4", "-n2 : -c3 --mem=1G"),
    ("-t 5 --mem=1G|hetjob|-n3 -t 9 --mem=2G", "-n2 -t7 --mem=3G"),
    ("-t 5|hetjob|-n3|hetjob|-n5 -c1", "-n2 : -c3"),
    ("--mem-per-cpu=10", "-n2 : -t3 : -t9 -A lab --mem=1G"),
    ("--exclusive", "-s"),
    ("--mem=1G", "--mem-per-cpu=10"),
    ("-c 2", "--cpus-per-gpu=2 -G1"),
    ("--gpus-per-task=1", "--ntasks-per-gpu=2"),
    ("-t soon", "-t 5"),
    ("-t 5", "--me=1G"),
    ("-t 5", "--nice 5"),
    ("-t 5", "--wrap true"),
]


def options_seen(slurm, *words):
    """What sbatch makes of its line, for each component. None if it refuses the line."""
    said = run("sbatch", "--verbose", "--test-only", *words, cwd=slurm.folder, env=slurm.env).stderr
    tables = re.findall(r"(?s): defined options\n(.*?)end of defined options", said)
    if "fatal:" in said or not tables:
        return None
    # --requeue and --no-requeue show one value, under each name that was given.
    row = re.compile(r"(?m)^sbatch: (?:no-(?=requeue))?([a-z][\w-]*) *: (.*)$")
    return [dict(row.findall(each)) for each in tables]


@pytest.mark.parametrize("directives, line", LINES)
def test_the_line_beats_the_script_as_in_sbatch(slurm24, directives, line):
    header = "".join(f"#SBATCH {each}\n" for each in directives.split("|"))
    (slurm24.folder / "job.sh").write_text(f"#!/bin/sh\n#SBATCH -J named\n{header}true\n")
    words = [*shlex.split(line), "job.sh"]
    done = jobglot("convert", "--to", "slurm", "--", "sbatch", *words, cwd=slurm24.folder)
    (slurm24.folder / "merged.sh").write_text(done.stdout)
    merged = options_seen(slurm24, "merged.sh") if done.returncode == 0 else None
    assert merged == options_seen(slurm24, *words), done.stderr


def test_the_name_and_the_arguments_are_those_of_sbatch(slurm24):
    script = slurm24.folder / "my job.sh"
    script.write_text('#!/bin/sh\nprintf "OUT [%s]\\n" "$SLURM_JOB_NAME" "$@"\n')
    words = (str(script), "a  b", "", ":", "-t", "$HOME'")
    native = run("sbatch", "--wait", "-o", "native.txt", *words, cwd=script.parent, env=slurm24.env)
    assert native.returncode == 0, native.stderr
    outcome = slurm24.run([jobglot("convert", "--to", "slurm", "--", "sbatch", *words).stdout])
    assert outcome.succeeded
    assert outcome.output == (script.parent / "native.txt").read_text()


DATA = bytes(range(256)) * 8
TOOL = '#!/bin/sh\necho "OUT $1 $(md5sum <"my data/in.bin")"\n'
SEEN = f"a b {hashlib.md5(DATA).hexdigest()}  -"


@pytest.fixture
def convert(tmp_path):
    """Translates a job that runs an included tool, which reads an included file."""
    source = tmp_path / "source"
    (source / "my data").mkdir(parents=True)
    (source / "my data/in.bin").write_bytes(DATA)
    (source / "tool").write_text(TOOL)
    (source / "tool").chmod(0o755)

    def documents(target, *flags, options=(), script='./tool "$1"'):
        (source / "job.sh").write_text(f"#!/bin/sh\n{script}\n")
        done = jobglot("convert", "--json", "--to", target, "--include", "tool", "--include",
                       "my data/in.bin", *flags, "--", "sbatch", *options, "job.sh", "a b",
                       cwd=source)
        assert done.returncode == 0, done.stderr
        return [each["content"] for each in json.loads(done.stdout)["documents"]]
    return documents


def as_nobody(documents):
    objects = [yaml.safe_load(each) for each in documents]
    pod = objects[-1]["spec"]["template"]["spec"]
    pod["securityContext"] = {"runAsUser": 65534, "runAsGroup": 65534}
    pod["containers"][0]["securityContext"] = {"readOnlyRootFilesystem": True}
    return objects


@pytest.mark.parametrize("flags", [(), ("--submit-dir", "/lab/run"), ("--submit-dir", "/bin")],
                         ids=["scratch", "no-volume", "folder-of-the-image"])
def test_files_reach_a_pod_without_root(kubernetes, convert, flags):
    objects = as_nobody(convert("kubernetes", "--image", BUSYBOX_IMAGE, *flags))
    outcome = kubernetes.run([json.dumps(each) for each in objects])
    assert (outcome.succeeded, outcome.printed) == (True, [SEEN]), outcome.output


def test_array_elements_share_the_files_on_a_volume(kubernetes, convert, tmp_path):
    shared = tmp_path / "shared"
    shared.mkdir()
    shared.chmod(0o777)
    (shared / "tool").write_text("mine")
    objects = as_nobody(convert("kubernetes", "--image", BUSYBOX_IMAGE, "--submit-dir", "/lab",
                                "--volume", "lab:/lab", options=["--array=1-3"]))
    # The testbed has no storage for claims.
    (volume,) = [each for each in objects[-1]["spec"]["template"]["spec"]["volumes"]
                 if each.pop("persistentVolumeClaim", None)]
    volume["hostPath"] = {"path": str(shared)}
    outcome = kubernetes.run([json.dumps(each) for each in objects])
    assert (outcome.succeeded, outcome.printed) == (True, [SEEN] * 3), outcome.output
    assert [(shared / name).read_text() for name in ("tool", "tool~")] == [TOOL, "mine"]


def test_files_reach_every_replica(kubernetes, convert):
    outcome = kubernetes.run(convert("kubernetes", "--image", SHELL_IMAGE, options=["-N2"],
                                     script='srun ./tool "$1"'))
    assert (outcome.succeeded, outcome.printed) == (True, [SEEN] * 2), outcome.output


@pytest.mark.parametrize("target", ["kubernetes", "kuberay"])
@pytest.mark.parametrize("byte", [b"\xff", b"<", b"\n"])
def test_kubectl_applies_the_most_that_may_be_included(kubernetes, crds, tmp_path, target, byte):
    (tmp_path / "f").write_bytes(byte * ((128 << 10) - 1))
    done = jobglot("convert", "--to", target, "--image", BUSYBOX_IMAGE, "--include", "f", "--",
                   "sbatch", "--wrap", "true", cwd=tmp_path)
    applied = kubernetes.kubectl("apply", "--dry-run=server", "--filename=-", stdin=done.stdout)
    assert "configmap/wrap-files-" in applied and "/wrap created" in applied


@pytest.mark.parametrize("manager", ["slurm", "ray"])
@pytest.mark.parametrize("named", [False, True], ids=["no-folder", "submit-folder"])
def test_files_reach_a_manager_without_pods(request, convert, tmp_path, manager, named):
    flags = ("--submit-dir", str(tmp_path)) if named else ()
    documents = convert(manager, *flags, options=["-N2"], script='srun ./tool "$1"')
    cluster = request.getfixturevalue(manager)
    outcome = cluster.run(documents)
    assert outcome.succeeded, outcome.output
    # Slurm's log is in the folder that the job starts in.
    logs = "".join(each.read_text() for each in tmp_path.glob("slurm-*.out"))
    assert (logs if named else outcome.output).count(f"OUT {SEEN}\n") == 2
    assert (tmp_path / "tool").exists() == named
