"""Node names, and replicas in namespaces that are set up as a pod's are."""

import shutil
import socket

import pytest

from harness.process import has_ipv6, run
from harness.runtime import Job, run_job

NAMES = "echo $SLURM_JOB_NODELIST; srun sh -c 'echo $(hostname) $(hostname -i)' | sort"
POD_HEADER = "# Kubernetes-managed hosts file.\n"

needs_namespaces = pytest.mark.skipif(
    not shutil.which("unshare") or run("unshare", "-mupf", "--mount-proc", "true").returncode != 0,
    reason="it needs the right to make namespaces",
)


def test_a_single_replica_has_its_own_host_name():
    finished = run_job("echo $SLURM_JOB_NODELIST $(hostname)")
    assert finished.lines == [" ".join([socket.gethostname()] * 2)]


def test_replicas_that_share_an_address_get_names_of_their_own():
    hosts = ["127.0.0.77", "127.0.0.9", "127.0.0.77", "127.0.0.77"]
    node_list, *lines = run_job(NAMES, 4, hosts=hosts).lines
    names = node_list.split(",")
    assert len(set(names)) == 4
    assert [socket.gethostbyname(name) for name in names] == hosts
    assert lines == sorted(f"{name} {host}" for name, host in zip(names, hosts))


def test_names_from_the_hosts_file():
    job = run_job("echo $SLURM_JOB_NODELIST; srun -N1 hostname", 2, hosts=["localhost"] * 2)
    assert job.lines == ["localhost,127.0.0.2", "localhost"]


@pytest.mark.skipif(not has_ipv6(), reason="this machine has no IPv6")
def test_ipv6():
    node_list, *lines = run_job(NAMES, 3, hosts=["::1", "127.0.0.1", "::1"]).lines
    assert len(lines) == len(set(node_list.split(","))) == 3
    assert socket.getaddrinfo(node_list.split(",")[2], None)[0][4][0] == "::1"


def start_pods(job, header, mount_options):
    """Each gets a host name, and files of its own over /etc/hosts and /etc/resolv.conf."""
    (job.scratch / "resolv.conf").write_text("search lab.svc.local svc.local\n")
    for rank in range(2):
        hosts = job.scratch / f"hosts{rank}"
        own = f"127.0.0.1\ttrain-{rank}.train.lab.svc.local\ttrain-{rank}\n"
        hosts.write_text(f"{header}{own}127.0.0.1 train-0.train train-1.train\n")
        setup = f"mount -o {mount_options} {hosts} /etc/hosts && hostname train-{rank}"
        setup += f' && mount --bind {job.scratch}/resolv.conf /etc/resolv.conf && exec "$@"'
        env = {"JOBGLOT_PODS": "train-*.train", "JOB_COMPLETION_INDEX": str(rank)}
        job.start(rank, env, prefix=["unshare", "-mu", "sh", "-c", setup, "sh"])


@needs_namespaces
def test_short_names_are_added_to_a_pods_own_hosts_file_once():
    script = """[ "$SLURM_RESTART_COUNT" ] || exec scontrol requeue $SLURM_JOB_ID
echo $SLURM_JOB_NODELIST
srun sh -c 'echo $(uname -n) $(grep -c "\ttrain-.\ttrain-..train$" /etc/hosts) $LOCALDOMAIN' |
  sort"""
    with Job(script, 2, started=[]) as job:
        start_pods(job, POD_HEADER, "bind")
        assert job.wait().lines == ["train-0,train-1", "train-0 2", "train-1 2"]


@needs_namespaces
def test_a_read_only_hosts_file_leads_to_a_search_list():
    script = "echo $SLURM_JOB_NODELIST; srun --export=NONE /usr/bin/printenv LOCALDOMAIN"
    with Job(script, 2, started=[]) as job:
        start_pods(job, POD_HEADER, "bind,ro")
        search_list = "train.lab.svc.local lab.svc.local svc.local"
        assert job.wait().lines == ["train-0,train-1", search_list, search_list]


@needs_namespaces
def test_a_hosts_file_that_is_not_the_pods_own_is_left_alone():
    with Job("echo $SLURM_JOB_NODELIST; srun hostname | sort", 2, started=[]) as job:
        start_pods(job, "# Kubernetes-managed hosts file (host network).\n", "bind")
        assert job.wait().lines == ["train-0.train,train-1.train", "train-0.train", "train-1.train"]
        assert "jobglot" not in (job.scratch / "hosts0").read_text()


@needs_namespaces
def test_as_a_containers_first_process_where_no_folder_allows_programs():
    script = """(setsid sh -c 'trap "sleep 0.3; echo saved; exit" TERM; touch /dev/shm/up
  while :; do sleep 0.05; done' &)
until [ -e /dev/shm/up ]; do sleep 0.05; done
echo "$PPID ${0%/*/*} $(srun echo step)"; kill 1; sleep 600"""
    setup = "mount -t tmpfs -o noexec none /dev/shm && mount -o bind,ro /tmp /tmp"
    with Job(script, started=[], env={"TMPDIR": "/dev/null/tmp"}) as job:
        prefix = ["unshare", "-mpf", "--kill-child", "--mount-proc", "sh", "-c"]
        job.start(0, prefix=[*prefix, setup + ' && exec "$@"', "sh"])
        finished = job.wait()
    assert (finished.status, finished.lines) == (198, ["1 /dev/shm step", "saved"])
