"""`jobglot run` and TranslateStatus, on real jobs that end in each way that a manager allows."""

import json
import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.cli import jobglot
from harness.process import output_of, program, run, wait_for
from harness.testbed import SHELL_IMAGE

MANAGERS = ["kubernetes", "slurm", "gridengine", "htcondor", "ray"]


class Runner:
    """Runs scripts for Slurm on one manager."""

    def __init__(self, target, manager, folder):
        self.target, self.manager = target, manager
        self.folder = manager.folder if target == "htcondor" else folder
        self.flags = ("--image", SHELL_IMAGE, "--namespace", manager.namespace) \
            if target == "kubernetes" else ()

    def run(self, text, *flags):
        return jobglot("run", "-", "--to", self.target, *self.flags, *flags, stdin=text,
                       cwd=self.folder, timeout=240)

    def detach(self, text, *flags):
        done = self.run(text, "--detach", *flags)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def printed(self, job):
        """Each way in which the manager speaks of the job."""
        def said(*commands):
            return "".join(run(*each.split(), cwd=self.folder).stdout for each in commands)

        if self.target == "kubernetes":
            return [self.manager.kubectl("get", "jobs,pods", f"-o{each}")
                    for each in ("json", "yaml")]
        if self.target == "ray":
            return [json.dumps(self.manager.call(job))]
        return {"slurm": lambda: [said(f"scontrol show job {job}"),
                                  said(f"scontrol -o show job {job}"), said("squeue --json")],
                "gridengine": lambda: [said(each, f"qacct -j {job}")
                                       for each in ("qstat -xml", "qstat")],
                "htcondor": lambda: [said(f"condor_q {each} {job}", f"condor_history {each} {job}")
                                     for each in ("-json", "-long")]}[self.target]()

    def status(self, job, phase):
        """Waits until all that the manager prints agrees, and has this phase. Returns a status."""
        def found():
            replies = [jobglot("status", "--json", "--from", self.target, stdin=each).stdout
                       for each in self.printed(job)]
            own = [each for reply in replies for each in json.loads(reply).get("statuses", [])
                   if each["id"] == job and each.get("phase") == f"PHASE_{phase}"]
            # The job may move on between two commands.
            accounts = {(each.get("reason"), each.get("exit_code")) for each in own}
            return own[0] if len(own) == len(replies) and len(accounts) == 1 else None
        return wait_for(found, f"{job} to be {phase}", timeout=200)


@pytest.fixture
def runner(request, tmp_path):
    return Runner(request.param, request.getfixturevalue(request.param), tmp_path)


def script(commands, options=""):
    return f"#!/bin/bash\n#SBATCH -J 'My job' --mem=64M {options}\n{commands}\n"


on_each = pytest.mark.parametrize("runner", MANAGERS, indirect=True)


@on_each
def test_it_shows_the_logs_and_exits_as_the_job_does(runner):
    texts = [script("echo OUT 'a  \"b\"'"), script("echo OUT bad >&2; exit 3"),
             script('echo "OUT $SLURM_ARRAY_TASK_ID"; exit $((SLURM_ARRAY_TASK_ID == 2 ? 4 : 0))',
                    "-a 1-3")]
    with ThreadPoolExecutor() as pool:
        ends = list(pool.map(runner.run, texts))
    assert [(each.returncode, sorted(re.findall("(?m)^OUT.*", each.stdout)))
            for each in ends] == \
        [(0, ['OUT a  "b"']), (3, ["OUT bad"]), (4, ["OUT 1", "OUT 2", "OUT 3"])], ends
    assert ": succeeded" in ends[0].stderr
    assert ": failed (program failed), exit code 3" in ends[1].stderr


@on_each
def test_an_interrupt_cancels_the_job(runner):
    (runner.folder / "long.sh").write_text(script("echo OUT started; exec sleep 300"))
    command = [program("jobglot"), "run", "long.sh", "--to", runner.target, *runner.flags]
    with subprocess.Popen(command,
                          cwd=runner.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True, start_new_session=True) as process:
        assert any(line == "OUT started\n" for line in process.stdout)
        os.killpg(process.pid, signal.SIGINT)
        last = process.communicate(timeout=60)[1].splitlines()[-1]
    assert process.returncode == 130 and last.endswith(": cancelled")
    job = last.split(": ")[2]
    if runner.target == "kubernetes":
        assert runner.manager.get("jobs") == []
    else:
        # Grid Engine 8.1 records only that the job was killed.
        runner.status(job, "FAILED" if runner.target == "gridengine" else "CANCELLED")


@on_each
def test_a_job_that_is_out_of_time_says_so(runner):
    job = runner.detach("time_limit: 3s\nretries: {limit: 0}\n"
                        "groups: [{containers: [{command: [sleep, '300']}]}]")
    status = runner.status(job, "FAILED")
    assert status["reason"] == "REASON_TIME_LIMIT"
    assert status["submit_time"] <= status["start_time"] < status["end_time"]


@pytest.mark.parametrize("runner", ["htcondor"], indirect=True)
def test_a_stop_reaches_a_program_that_has_retries(runner):
    text = json.dumps({"retries": {"limit": 2}, "groups": [{"containers": [{"command": [
        "sh", "-c", "trap 'touch stopped; exit 1' TERM; touch started; sleep 300 & wait"]}]}]})
    job = runner.detach(text)
    wait_for(lambda: (runner.folder / "started").exists() or None, "the job's start", timeout=120)
    output_of("condor_rm", job)
    wait_for(lambda: (runner.folder / "stopped").exists() or None, "the job's stop", timeout=60)


@pytest.mark.parametrize("runner", MANAGERS[:-1], indirect=True)
def test_a_held_job_is_suspended(runner):
    job = runner.detach(script("true", "--hold"), "--label", "run=7")
    status = runner.status(job, "SUSPENDED")
    assert status["name"].startswith("my-job-") and "start_time" not in status
    if runner.target in ("kubernetes", "slurm"):
        assert status["labels"]["run"] == "7"
    commands = {"slurm": "scancel", "gridengine": "qdel", "htcondor": "condor_rm"}
    if cancel := commands.get(runner.target):
        output_of(cancel, job)


@pytest.mark.parametrize("runner", ["kubernetes"], indirect=True)
def test_pods_tell_why_a_job_fails_or_waits(runner):
    hungry = runner.run(script("x=$(head -c 200000000 /dev/zero | tr '\\0' x)"))
    assert hungry.returncode == 137 and "failed (out of memory)" in hungry.stderr, hungry.stderr
    job = runner.detach("groups: [{containers: [{image: localhost:5000/missing:1}]}]")
    wait_for(lambda: runner.status(job, "PENDING").get("reason") == "REASON_CANNOT_START" or None,
             "the failed pull")


@pytest.mark.parametrize("runner", ["kubernetes"], indirect=True)
def test_a_service_that_keeps_crashing_says_so(runner):
    job = runner.detach("kind: service\ngroups: [{containers: [{command: ['false']}]}]")

    def status():
        printed = runner.manager.kubectl("get", "deployments,pods", "-ojson")
        (found,) = json.loads(jobglot("status", "--json", stdin=printed).stdout)["statuses"]
        return found if "reason" in found and found["phase"] == "PHASE_RUNNING" else None

    found = wait_for(status, "the back-off")
    assert (found["id"], found["reason"]) == (job, "REASON_PROGRAM_FAILED")


BESIDE = """\
{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs}, data: {a: b}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: new}, data: {a: b}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: results},
 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: {spec: {
  restartPolicy: Never, containers: [{name: a, image: "%s", command: ["true"]}]}}}}
""" % SHELL_IMAGE


@pytest.mark.parametrize("runner", ["kubernetes"], indirect=True)
def test_what_it_creates_goes_with_the_job_and_nothing_else_does(runner, kubernetes):
    def names():
        return {each["metadata"]["name"] for each in kubernetes.get("configmaps,services,pvc")}

    kubernetes.kubectl("create", "configmap", "theirs", "--from-literal=a=b")
    before = names()
    nodes = runner.run(script("srun hostname | sort -u | wc -l", "-N2"))
    assert (nodes.returncode, nodes.stdout) == (0, "2\n"), nodes.stderr
    first, second = runner.detach(BESIDE), runner.detach(BESIDE)
    changed = runner.run(BESIDE.replace("a: b", "a: c"))
    assert changed.returncode == 1 and "exists with other content" in changed.stderr
    assert first != second and len(names() - before) == 4
    kubernetes.kubectl("delete", first, "--cascade=foreground")
    assert "new" in names()
    kubernetes.kubectl("delete", "jobs", "--all")
    wait_for(lambda: names() == before | {"results"} or None, "the garbage collector")


def manifest(command, **spec):
    container = {"name": "a", "image": SHELL_IMAGE, "command": ["sh", "-c", command]}
    pods = {"restartPolicy": "Never", "containers": [container], **spec.pop("pods", {})}
    return json.dumps({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "a"},
                       "spec": {"template": {"spec": pods}, **spec}})


@pytest.mark.parametrize("runner", ["kubernetes"], indirect=True)
def test_an_object_with_other_data_is_never_used(runner, kubernetes):
    def beside(kind, part, **data):
        return json.dumps({"apiVersion": "v1", "kind": kind, "metadata": {"name": "data"},
                           part: data}) + "\n---\n" + manifest("true")

    kubernetes.kubectl("create", "configmap", "data", "--from-literal=a=1", "--from-literal=b=2")
    for _ in range(2):
        runner.detach(beside("Secret", "stringData", token="first"))
    for text in (beside("Secret", "stringData", token="second"), beside("ConfigMap", "data", a="1"),
                 beside("ConfigMap", "data", a="1", b="2", c="3")):
        refused = runner.run(text)
        assert refused.returncode == 1 and "exists with other content" in refused.stderr
        assert "second" not in refused.stderr


@pytest.mark.parametrize("runner", ["kubernetes"], indirect=True)
def test_a_job_s_outcome_outlasts_its_lifetime_and_is_its_first_failure(runner):
    done = runner.run(manifest("echo OUT; sleep $JOB_COMPLETION_INDEX; exit 1$JOB_COMPLETION_INDEX",
                               completionMode="Indexed", completions=2, parallelism=2,
                               backoffLimitPerIndex=0, ttlSecondsAfterFinished=0))
    assert (done.returncode, done.stdout) == (10, "OUT\nOUT\n"), done.stderr


@pytest.mark.parametrize("runner", ["kubernetes"], indirect=True)
def test_a_container_that_is_restarted_in_place_is_followed(runner):
    done = runner.run(manifest("echo OUT $(date +%s); sleep 5; exit 6", backoffLimit=2,
                               pods={"restartPolicy": "OnFailure",
                                     "terminationGracePeriodSeconds": 1}))
    assert done.returncode == 6 and len(set(done.stdout.splitlines())) >= 2, done


@pytest.mark.parametrize("runner", ["kubernetes"], indirect=True)
def test_it_says_why_there_are_no_pods_and_that_the_job_was_deleted(runner, kubernetes):
    (runner.folder / "job.yaml").write_text(manifest("true", pods={"priorityClassName": "nosuch"}))
    with subprocess.Popen([program("jobglot"), "run", "job.yaml", "--to", "kubernetes",
                           *runner.flags], cwd=runner.folder, stderr=subprocess.PIPE,
                          text=True) as process:
        assert any("no PriorityClass with name nosuch" in line for line in process.stderr)
        kubernetes.kubectl("delete", "jobs", "--all")
        assert "cancelled: it has been deleted" in process.communicate(timeout=30)[1]
    assert process.returncode == 1


@pytest.mark.parametrize("runner", ["kubernetes"], indirect=True)
def test_a_job_with_a_selector_of_its_own_keeps_its_pods(runner):
    def manifest(code):
        command = ["sh", "-c", f"echo {code}; exit {code}"]
        pods = {"restartPolicy": "Never",
                "containers": [{"name": "a", "image": SHELL_IMAGE, "command": command}]}
        return json.dumps({
            "apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "own"},
            "spec": {"backoffLimit": 0, "manualSelector": True,
                     "selector": {"matchLabels": {"app": "own"}},
                     "template": {"metadata": {"labels": {"app": "own"}}, "spec": pods}}})

    for code in (7, 8):
        done = runner.run(manifest(code))
        assert (done.returncode, done.stdout) == (code, f"{code}\n"), done.stderr


@pytest.mark.parametrize("runner", ["slurm"], indirect=True)
@pytest.mark.parametrize("cancelled, told", [("1", "may have been cancelled"),
                                             ("[1-2]", "cancelled, elements ended: 1")])
def test_an_array_fails_if_waiting_elements_are_cancelled(runner, cancelled, told):
    done = runner.run(script(f'((SLURM_ARRAY_TASK_ID)) || {{ sleep 3; '
                             f'scancel "${{SLURM_ARRAY_JOB_ID}}_{cancelled}"; }}', "-a 0-2%1"))
    assert done.returncode == 1 and told in done.stderr, done.stderr
    assert ": succeeded" not in done.stderr


@pytest.mark.parametrize("runner", ["slurm"], indirect=True)
def test_sbatch_s_own_options_do_not_mislead_it(runner):
    done = runner.run(script("echo OUT; exit 5", "--wait --quiet -a 3 -o %N-%4j-%J-%A_%3a.log"))
    assert (done.returncode, done.stdout) == (5, "OUT\n"), done.stderr
    assert "submits no job" in runner.run(script("true", "--test-only")).stderr
    lost = runner.run(script("true", "-o missing/log"))
    assert lost.returncode == 1 and "failed (cannot start)" in lost.stderr, lost.stderr
    held = runner.detach(script("true", "--hold -d singleton"))
    assert runner.status(held, "SUSPENDED")["name"] == "My job"
    output_of("scancel", held)


@pytest.mark.parametrize("runner", ["slurm"], indirect=True)
def test_a_closed_output_leaves_the_job_alone_and_says_so(runner):
    (runner.folder / "long.sh").write_text(script("while echo OUT; do sleep 0.2; done"))
    with subprocess.Popen([program("jobglot"), "run", "long.sh", "--to", "slurm"],
                          cwd=runner.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as process:
        process.stdout.close()
        (job,) = re.findall(r"closed, so (\d+) is no longer followed", process.stderr.read())
    runner.status(job, "RUNNING")
    output_of("scancel", job)


@pytest.mark.parametrize("runner", ["gridengine"], indirect=True)
def test_qsub_s_own_options_do_not_mislead_it(runner):
    done = runner.run("#!/bin/sh\n#$ -cwd\n#$ -sync y\necho OUT; exit 3\n")
    assert (done.returncode, done.stdout) == (3, "OUT\n"), done.stderr
    (runner.folder / "logs").mkdir()
    (runner.folder / "logs/other.o0").write_text("another job's\n")
    done = runner.run("#!/bin/sh\n#$ -cwd -o logs -e logs\necho OUT; echo OUT >&2\n")
    assert (done.returncode, done.stdout) == (0, "OUT\nOUT\n"), done.stderr
    assert "submits no job" in runner.run("#!/bin/sh\n#$ -V\n#$ -verify\ntrue\n").stderr


@pytest.mark.parametrize("runner", ["htcondor"], indirect=True)
def test_an_earlier_job_s_log_is_not_shown(runner):
    for word in ("old", "new"):
        done = runner.run(f"executable = /bin/sh\narguments = \"-c 'sleep 3; echo {word}'\"\n"
                          "transfer_executable = false\nshould_transfer_files = YES\n"
                          "output = kept.out\nqueue\n")
        assert (done.returncode, done.stdout) == (0, f"{word}\n"), done.stderr


@pytest.mark.parametrize("runner", ["ray"], indirect=True)
def test_all_of_a_ray_job_s_lines_are_shown_and_none_of_its_entrypoint(runner):
    done = runner.run(json.dumps({"entrypoint": "A=hidden\necho see cli.py:4\nprintf last"}))
    assert "see cli.py:4\nlast\n" in done.stdout and "hidden" not in done.stdout, done.stdout


@pytest.mark.parametrize("runner", ["ray"], indirect=True)
def test_a_ray_array_has_the_code_of_its_first_failure_whatever_follows(runner):
    done = runner.run(script("case $SLURM_ARRAY_TASK_ID in 1) exit 5;; 2) exit 9;; esac; seq 30",
                             "-a 1-3%1"))
    assert done.returncode == 5, done.stderr


@pytest.mark.parametrize("runner", ["ray"], indirect=True)
@pytest.mark.parametrize("rules", [[], [{"action": "fail_job", "codes": [9]}]])
def test_ray_s_time_limit_covers_the_retries_in_place(runner, rules):
    container = {"command": ["sh", "-c", "echo OUT; sleep 25; exit 1"]}
    retries = {"limit": 4, "in_place": True, "exit_rules": rules}
    done = runner.run(json.dumps({"time_limit": "48s", "retries": retries,
                                  "groups": [{"containers": [container]}]}))
    assert "(time limit)" in done.stderr, done.stderr
    assert len(re.findall("(?m)^OUT", done.stdout)) == 2, done.stdout


@pytest.mark.parametrize("runner", ["slurm"], indirect=True)
def test_a_log_that_is_its_own_output_is_not_copied(runner):
    (runner.folder / "own.sh").write_text(script("echo OUT; sleep 3", "-o own.log"))
    run("sh", "-c", '"$0" run own.sh --to slurm >>own.log', program("jobglot"), cwd=runner.folder)
    assert (runner.folder / "own.log").read_text() == "OUT\n"


def test_slurm_s_newer_json_and_its_accounting_are_read(slurm24):
    job = slurm24.submit("#!/bin/sh\n#SBATCH -a 1-2\nexit $SLURM_ARRAY_TASK_ID\n")
    single = slurm24.submit("#!/bin/sh\nkill -KILL $$\n")
    wait_for(lambda: slurm24.states(job) | slurm24.states(single) == {"FAILED"} or None, "the end")

    def statuses(*command):
        reply = jobglot("status", "--json", stdin=output_of(*command, env=slurm24.env))
        return {each["id"]: each for each in json.loads(reply.stdout)["statuses"]}

    listed = statuses("squeue", "--json", "--states=all")
    assert [(each["index"], each["exit_code"]) for each in listed[job]["elements"]] == \
        [(1, 1), (2, 2)]
    for found in (listed, statuses("sacct", "--completion", "--format=JobID,State,ExitCode")):
        assert (found[single]["phase"], found[single]["exit_code"]) == ("PHASE_FAILED", 137)


def test_first_profiles_suit_the_real_clusters(slurm, kubernetes, tmp_path):
    for target, printed in (("kubernetes", kubernetes.kubectl("get", "nodes", "-oyaml")),
                            ("slurm", "".join(output_of("scontrol", "show", each)
                                              for each in ("partition", "node", "config")))):
        (tmp_path / "site.yaml").write_text(jobglot("profile", "init", stdin=printed).stdout)
        runner = Runner(target, kubernetes, tmp_path)
        done = runner.run(script("echo OUT"), "--config", "site.yaml", "--profile", "cluster")
        assert (done.returncode, done.stdout) == (0, "OUT\n"), done.stderr
    refused = runner.run(script("true", "-p debug -t 31"),
                         "--config", "site.yaml", "--profile", "cluster")
    assert "[NOT_ADMISSIBLE]" in refused.stderr
