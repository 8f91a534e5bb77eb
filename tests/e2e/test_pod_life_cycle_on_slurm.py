"""How containers start, fail, retry and stop on the real Slurm, under each real runtime."""

import time
import uuid

import pytest

from harness.pod_site import Site, everywhere, facts, in_images, is_running, values
from harness.process import output_of, run


@pytest.fixture
def site(slurm, apptainer, runtime, tmp_path):
    return Site(slurm, runtime, tmp_path if runtime == "podman" else slurm.become_user())


@everywhere
def test_init_containers_sidecars_and_main_containers(site):
    sidecar = ("test -e crashed || { touch crashed; exit 1; };"
               "trap 'echo OUT sidecar stopped after $(ls *.done); exit' TERM;"
               "touch ready; while :; do sleep 0.2; done")
    outcome = site.run(site.group(
        site.container("touch a; until test -e b -a -e ready; do sleep 0.2; done; touch a.done",
                       name="a"),
        site.container("cat note; touch b; until test -e a; do sleep 0.2; done; touch b.done",
                       name="b"),
        init_containers=[site.container("sleep 1; echo OUT prepared >note", name="prepare"),
                         site.container(sidecar, name="log", sidecar=True)]))
    assert outcome.succeeded, outcome.output
    assert outcome.printed == ["prepared", "sidecar stopped after a.done b.done"]


@everywhere
def test_the_status_is_that_of_the_failed_container(site):
    job = site.submit(site.group(site.container("exit 7", name="fails"),
                                 site.container("sleep 2; touch done", name="goes-on")))
    site.await_end(job, "FAILED")
    assert "ExitCode=7:0" in output_of("scontrol", "show", "job", job)
    assert (site.shared / "done").exists()


@everywhere
def test_a_failed_init_container_stops_the_replica(site):
    outcome = site.run(site.group(site.container("echo OUT main", name="main"),
                                  init_containers=[site.container("echo OUT init; false")]),
                       retries={"limit": 1})
    assert (outcome.succeeded, outcome.printed) == (False, ["init", "init"])


@in_images
@pytest.mark.parametrize("in_place, printed", [(False, ["1", "1", "1"]), (True, ["1", "2", "3"])])
def test_retries_keep_scratch_only_in_place(site, in_place, printed):
    counter = site.container("echo >>/s/n; echo OUT $(wc -l </s/n); false",
                             mounts=[{"volume": "s", "path": "/s"}])
    outcome = site.run(site.group(counter, volumes=[{"name": "s", "scratch": {}}]),
                       retries={"limit": 2, "in_place": in_place})
    assert (outcome.succeeded, outcome.printed) == (False, printed), outcome.output


@everywhere
def test_a_retry_can_succeed(site):
    flaky = site.container("echo OUT try; test -e once || { touch once; exit 1; }")
    outcome = site.run(site.group(flaky), retries={"limit": 6})
    assert (outcome.succeeded, outcome.printed) == (True, ["try", "try"])


@everywhere
def test_a_service_restarts_until_it_is_cancelled(site):
    service = site.container("test -e second && touch third; test -e first && touch second && "
                             "exit 1; touch first")
    job = site.submit(site.group(service), kind="JOB_KIND_SERVICE")
    site.await_file("third")
    output_of("scancel", job)
    site.await_end(job, "CANCELLED")


def stubborn(site, marker, name):
    """Notes each TERM after a moment, and does not end."""
    scratch = [] if site.runtime == "none" else [{"volume": "s", "path": "/s"}]
    return site.container(
        f"trap 'sleep 1; touch {name}$RANK.told' TERM; touch {name}$RANK.up;"
        f"while :; do sleep 0.2; done # {marker}", name=name, mounts=scratch, env=facts("RANK"))


@everywhere
@pytest.mark.parametrize("replicas", [1, 2])
def test_scancel_reaches_the_containers(site, replicas):
    marker = uuid.uuid4().hex
    job = site.submit(site.group(stubborn(site, marker, "main"), replicas=replicas,
                                 volumes=[{"name": "s"}], termination_grace="6s"),
                      retries={"limit": 6})
    for rank in range(replicas):
        site.await_file(f"main{rank}.up")
    assert is_running(marker)
    output_of("scancel", job)
    site.await_end(job, "CANCELLED")
    assert len(list(site.shared.glob("*.told"))) == replicas
    assert not is_running(marker) and site.leftovers() == []


@everywhere
def test_more_signals_while_stopping_leave_nothing_running(site):
    """srun sends one when the first replica has ended, whatever the others are doing then."""
    marker = uuid.uuid4().hex
    job = site.submit(site.group(stubborn(site, marker, "main"), replicas=2,
                                 volumes=[{"name": "s"}], termination_grace="2s"))
    site.await_file("main0.up")
    site.await_file("main1.up")
    until = time.monotonic() + 5
    while time.monotonic() < until:
        run("scancel", "--quiet", "--signal=TERM", job)
    site.await_end(job, "FAILED")
    assert not is_running(marker) and site.leftovers() == []


@pytest.mark.parametrize("runtime", ["podman"])
def test_the_time_limit_reaches_the_containers(site):
    marker = uuid.uuid4().hex
    job = site.submit(site.group(stubborn(site, marker, "main"), volumes=[{"name": "s"}]),
                      time_limit="60s")
    site.await_end(job, "TIMEOUT")
    assert (site.shared / "main0.told").exists()
    assert not is_running(marker) and site.leftovers() == []


@everywhere
def test_a_failed_replica_retries_alone_and_then_stops_the_others(site):
    marker = uuid.uuid4().hex
    shell = ("echo OUT $RANK; touch up$RANK; until test -e up0; do sleep 0.2; done;"
             'test $RANK = 1 && exit 3; trap "exit" TERM;'
             f"while :; do sleep 0.2; done # {marker}")
    scratch = [] if site.runtime == "none" else [{"volume": "s", "path": "/s"}]
    outcome = site.run(site.group(site.container(shell, env=facts("RANK"), mounts=scratch),
                                  replicas=2, volumes=[{"name": "s"}]), retries={"limit": 1})
    assert (outcome.succeeded, outcome.printed) == (False, ["0", "1", "1"]), outcome.output
    assert not is_running(marker)


@everywhere
def test_auxiliary_groups_stop_when_the_others_end(site):
    marker = uuid.uuid4().hex
    driver = site.container("until test -e helper0.up -a -e helper1.up; do sleep 0.2; done;"
                            "echo OUT $SIZE $ALL_HOSTS", env=facts("SIZE", "ALL_HOSTS"))
    outcome = site.run(
        site.group(driver, name="driver"),
        site.group(stubborn(site, marker, "helper"), name="helpers", replicas=2, auxiliary=True,
                   volumes=[{"name": "s"}], termination_grace="6s"))
    assert outcome.succeeded, outcome.output
    size, hosts = outcome.printed[0].split()
    assert (size, len(hosts.split(","))) == ("1", 3)
    assert len(list(site.shared.glob("*.told"))) == 2 and not is_running(marker)


@everywhere
def test_scancel_reaches_every_group(site):
    marker = uuid.uuid4().hex
    job = site.submit(*(site.group(stubborn(site, marker, name), name=name, volumes=[{"name": "s"}],
                                   termination_grace="6s") for name in "ab"), retries={"limit": 1})
    site.await_file("a0.up")
    site.await_file("b0.up")
    output_of("scancel", job)
    site.await_end(job, "CANCELLED")
    assert len(list(site.shared.glob("*.told"))) == 2
    assert not is_running(marker) and site.leftovers() == []


@pytest.mark.parametrize("runtime", ["none"])
def test_a_failed_group_restarts_all_groups(site):
    outcome = site.run(
        site.group(site.container("echo OUT a; touch a; sleep 600"), name="a"),
        site.group(site.container("until rm a; do sleep 0.2; done; echo OUT b; exit 5"), name="b"),
        retries={"limit": 1})
    assert (outcome.succeeded, outcome.printed) == (False, ["a", "a", "b", "b"]), outcome.output


@everywhere
def test_probes_run_in_the_container(site):
    check = {"command": ["sh", "-c", f'cd {site.shared}; test -e "$FLAG"'], "period": "1s",
             "timeout": "9s"}
    env = values(FLAG="up" if site.runtime == "none" else "/tmp/up")
    database = site.container('sleep 2; touch ready "$FLAG"; sleep 600', name="db", sidecar=True,
                              env=env, startup_probe={**check, "failures": 60})
    stuck = site.container("echo OUT $(ls ready); sleep 600", name="stuck",
                           liveness_probe={**check, "failures": 2})
    outcome = site.run(site.group(stuck, init_containers=[database], termination_grace="1s"))
    assert (outcome.succeeded, outcome.printed) == (False, ["ready"]), outcome.output
    assert "container_stuck: the liveness probe failed" in outcome.output


@pytest.mark.parametrize("runtime", ["none"])
def test_exit_rules_ignore_count_and_fail_the_job(site):
    rules = [{"action": "fail_job", "codes": [75], "container": "first"},
             {"action": "ignore", "codes": [75]},
             {"action": "fail_job", "codes": [1], "others": True, "container": "main"}]
    main = site.container("test $ARRAY_INDEX = 1 && exec sleep 600; echo >>n; n=$(wc -l <n);"
                          "echo OUT $n; case $n in 1) exit 75;; 2) exit 1;; *) exit 42;; esac",
                          name="main", env=facts("ARRAY_INDEX"))
    outcome = site.run(site.group(main, init_containers=[site.container("true", name="first")]),
                       retries={"limit": 5, "exit_rules": rules}, array={"indices": [{"last": 1}]})
    assert (outcome.succeeded, outcome.printed) == (False, ["1", "2", "3"]), outcome.output


@in_images
def test_a_failed_pull_uses_no_retry(site):
    absent = site.container("true", image="localhost:5000/shell:absent")
    outcome = site.run(site.group(absent, replicas=2), retries={"limit": 6})
    assert not outcome.succeeded and "manifest unknown" in outcome.output.lower(), outcome.output
    assert "retry 1" not in outcome.output
