"""TranslateStatus, for states that the testbed cannot bring about. tests/e2e has the others.

The texts are model-written, from each manager's manual and source.
"""

import json

import pytest

from harness.daemon import Refusal
from harness.process import ROOT


def statuses_of(daemon, source, form="", earlier=()):
    text = source if isinstance(source, str) else json.dumps(source)
    return daemon.call("TranslateStatus", {"source": {"content": text, "format": form},
                                           "earlier": list(earlier)})


def brief(status):
    words = (status.get("phase", "_?").split("_", 1)[1], status.get("reason", "_").split("_", 1)[1],
             str(status.get("exit_code", "")))
    return " ".join(filter(None, words))


def scontrol(state, reason="None", code="0:0", name="a"):
    return (f"JobId=7 JobName={name}\n   UserId=me(1)\n   JobState={state} Reason={reason}\n"
            f"   ExitCode={code}\n")


def workload(api_version, kind, status, **metadata):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "a", **metadata},
            "status": status}


def conditions(*kinds, **more):
    return {"conditions": [{"type": each, "status": "True", **more} for each in kinds]}


def qacct(failed, status, more=""):
    return (f"{'=' * 62}\njobnumber 7\ntaskid undefined\n"
            f"failed {failed}\nexit_status {status}\n{more}")


def ad(**attributes):
    return [{"ClusterId": 7, "ProcId": 0, "TotalSubmitProcs": 1, **attributes}]


def ray_failure(last_lines):
    return {"submission_id": "a", "status": "FAILED", "driver_exit_code": 2,
            "message": f"Job entrypoint command failed with exit code 2:\n{last_lines}\n"}


RAY_OOM = "ray.exceptions.OutOfMemoryError: Task was killed"
MEANINGS = [
    (ray_failure(RAY_OOM), "FAILED OUT_OF_MEMORY 2"),
    (ray_failure(f"caught {RAY_OOM}"), "FAILED PROGRAM_FAILED 2"),
    (ray_failure(f"{RAY_OOM}\nTraceback (most recent call last):"), "FAILED PROGRAM_FAILED 2"),
    (ray_failure("jobglot: a-0: passed the time limit of 5 s; retry 1 of 1\n"
                 "jobglot: the job has failed: a-0: exit status 2"), "FAILED PROGRAM_FAILED 2"),
    (ray_failure("jobglot: the job has failed: a-0: its node was lost"), "FAILED NODE_LOST 2"),
    (scontrol("OUT_OF_MEMORY", code="0:125"), "FAILED OUT_OF_MEMORY"),
    (scontrol("FAILED", "RaisedSignal:53(Real-time_signal_19)", "0:53"), "FAILED CANNOT_START"),
    (scontrol("FAILED", "NonZeroExitCode", "181:0"), "FAILED PROGRAM_FAILED 181"),
    (scontrol("NODE_FAIL"), "FAILED NODE_LOST"),
    (scontrol("PREEMPTED"), "FAILED PREEMPTED"),
    (scontrol("PENDING", "Resources"), "PENDING RESOURCES"),
    (scontrol("RUNNING", name="x JobState=COMPLETED UserId=y JobState=FAILED"), "RUNNING"),
    ("JobID|State|ExitCode\n7|FAILED|1:0\n7.0|OUT_OF_MEMORY|0:125\n", "FAILED OUT_OF_MEMORY 1"),
    ("JobID|State|ExitCode\n7_1|FAILED|1:0\n7_1.0|OUT_OF_MEMORY|0:125\n7_2|COMPLETED|0:0\n",
     "FAILED OUT_OF_MEMORY 1"),
    ("JobID|State|ExitCode\n7_1|FAILED|1:0\n7_2|COMPLETED|0:0\n7_2.0|OUT_OF_MEMORY|0:125\n",
     "FAILED PROGRAM_FAILED 1"),
    ("JobID|State|ExitCode|DerivedExitCode\n7|FAILED|1:0|0:125\n", "FAILED OUT_OF_MEMORY 1"),
    ("JobId=7 JobName=a UserId=me(1) JobState=FAILED Restarts=1 ExitCode=3:0 DerivedExitCode=0:125",
     "FAILED PROGRAM_FAILED 3"),
    ({"jobs": [{"job_id": 7, "job_state": "FAILED", "exit_code": 768, "derived_exit_code": 253,
                "restart_cnt": 1}]}, "FAILED PROGRAM_FAILED 3"),
    ("JobID|State|ExitCode|DerivedExitCode|Restarts\n7|FAILED|1:0|0:125|1\n",
     "FAILED PROGRAM_FAILED 1"),
    ("JobID|State|ExitCode|Restarts\n7|FAILED|1:0|1\n7.0|OUT_OF_MEMORY|0:125|\n",
     "FAILED OUT_OF_MEMORY 1"),
    ({"jobs": [{"job_id": 7, "job_state": ["FAILED"],
                "exit_code": {"status": ["ERROR"], "return_code": {"set": True, "number": 1}},
                "derived_exit_code": {"status": ["SIGNALED"],
                                      "signal": {"id": {"set": True, "number": 125}}}}]},
     "FAILED OUT_OF_MEMORY 1"),
    ("JobID|State|ExitCode\n7+0|CANCELLED by 5|0:0\n7+1|COMPLETED|0:0\n", "CANCELLED"),
    ("JobID|State|ExitCode|Reason\n7|FAILED|0:53|None\n", "FAILED CANNOT_START"),
    ("JobID|State|Reason\n7|PENDING|JobHeldUser\n", "PENDING"),
    (workload("v1", "Pod", {"phase": "Failed", "containerStatuses": [
        {"state": {"terminated": {"exitCode": code, "reason": reason, "finishedAt": end}}}
        for code, reason, end in [(9, "ContainerStatusUnknown", None),
                                  (1, "Error", "2026-01-01T00:00:09Z"),
                                  (137, "OOMKilled", "2026-01-01T00:00:03Z")]]}),
     "FAILED OUT_OF_MEMORY 137"),
    ("JobID|State\n7_1|COMPLETED\n7_[2-9%2]|PENDING\n", "RUNNING"),
    (scontrol("CANCELLED").replace("=7", "=7 ArrayJobId=7 ArrayTaskId=4294967294"), "CANCELLED"),
    ({"jobs": [{"job_id": 7, "array_job_id": 7, "array_task_string": "", "job_state": "CANCELLED"},
               {"job_id": 8, "array_job_id": 7, "array_task_id": 0, "job_state": "COMPLETED"}]},
     "CANCELLED"),
    ("JobID      State\n----- ----------\n7     OUT_OF_ME+\n", "FAILED OUT_OF_MEMORY"),
    ({"jobs": [{"job_id": 7, "state": {"current": ["TIMEOUT"]}, "array": {"job_id": 0},
                "exit_code": {"status": ["SIGNALED"],
                              "signal": {"id": {"set": True, "number": 9}}}}]},
     "FAILED TIME_LIMIT 137"),
    ({"jobs": [{"job_id": 7, "job_state": ["COMPLETED", "COMPLETING"]}]}, "RUNNING"),
    (workload("jobset.x-k8s.io/v1alpha2", "JobSet", conditions("Completed")), "SUCCEEDED 0"),
    (workload("jobset.x-k8s.io/v1alpha2", "JobSet", {"replicatedJobsStatus": [{"ready": 1}]}),
     "RUNNING"),
    (workload("kubeflow.org/v1", "PyTorchJob", conditions("Created", "Running")), "RUNNING"),
    (workload("kubeflow.org/v2beta1", "MPIJob", conditions("Failed", reason="DeadlineExceeded")),
     "FAILED TIME_LIMIT"),
    (workload("trainer.kubeflow.org/v1alpha1", "TrainJob", conditions("Suspended")), "SUSPENDED"),
    (workload("batch/v1", "Job", conditions("Suspended"),
              labels={"kueue.x-k8s.io/queue-name": "q"}),
     "PENDING RESOURCES"),
    (workload("batch.volcano.sh/v1alpha1", "Job", {"state": {"phase": "Terminated"}}), "CANCELLED"),
    (workload("ray.io/v1", "RayJob", {"jobDeploymentStatus": "Complete", "jobStatus": "STOPPED"}),
     "CANCELLED"),
    (workload("ray.io/v1", "RayJob",
              {"jobDeploymentStatus": "Failed", "reason": "DeadlineExceeded"}),
     "FAILED TIME_LIMIT"),
    (workload("apps/v1", "Deployment", {"readyReplicas": 1}), "RUNNING"),
    (workload("v1", "Pod", {"phase": "Failed",
                            **conditions("DisruptionTarget", reason="PreemptionByScheduler")}),
     "FAILED PREEMPTED"),
    *((workload("v1", "Pod", {"phase": "Succeeded"}, deletionTimestamp="2026-01-02T03:04:05Z",
                deletionGracePeriodSeconds=grace), phase)
      for grace, phase in ((30, "CANCELLED"), (0, "SUCCEEDED"))),
    (qacct("100 : assumedly after job", 137, "deleted_by me@host\n"), "CANCELLED 137"),
    (qacct("37 : limit", 137, "ru_wallclock 2s\ncategory -l h_rt=60,h_vmem=1G\n"),
     "FAILED OUT_OF_MEMORY 137"),
    (qacct("37 : limit", 137, "slots 4\nmaxvmem 3.900GB\ncategory -l h_vmem=1G -pe smp 4\n"),
     "FAILED 137"),
    (qacct("100 : assumedly after job", 137, "maxvmem 2.000GB\ncategory -l s_vmem=1G\n"),
     "FAILED 137"),
    (f"job-ID prior\n7 0.5 a me Rq 01/02/2026 03:04:05 1\n{qacct('25 : rescheduling', 99)}",
     "PENDING"),
    (workload("batch.volcano.sh/v1alpha1", "Job", {"failed": 1, "state": {"phase": "Terminated"}}),
     "FAILED"),
    (workload("kubeflow.org/v1", "PyTorchJob",
              conditions("Failed", message="a was active longer than specified deadline")),
     "FAILED TIME_LIMIT"),
    (ad(JobStatus=5, HoldReasonCode=34), "SUSPENDED OUT_OF_MEMORY"),
    (ad(JobStatus=5, HoldReasonCode=21, HoldReasonSubCode=103), "SUSPENDED TIME_LIMIT"),
    (ad(JobStatus=5, HoldReasonCode=21, HoldReasonSubCode=101), "SUSPENDED"),
    (ad(JobStatus=4, ExitCode=2, JobSuccessExitCode=2), "SUCCEEDED 2"),
    (ad(JobStatus=4, ExitBySignal=True, ExitSignal=9), "FAILED PROGRAM_FAILED 137"),
    ('ClusterId = 7\nProcId = 0\nJobStatus = 1\nTotalSubmitProcs = 1\n', "PENDING"),
    ({"submission_id": "a", "status": "FAILED", "error_type": "RUNTIME_ENV_SETUP_FAILURE"},
     "FAILED CANNOT_START"),
]


@pytest.mark.parametrize("source, expected", MEANINGS, ids=[each[1] for each in MEANINGS])
def test_a_state_has_its_meaning(daemon, source, expected):
    assert [brief(each) for each in statuses_of(daemon, source)["statuses"]] == [expected]


@pytest.mark.parametrize("source", [
    scontrol("DORMANT"), {"submission_id": "a", "status": "DORMANT"}, ad(JobStatus=12),
    ad(JobStatus=4), ad(JobStatus=4, ExitCode=0, TotalSubmitProcs=2), qacct(77, 0),
    ad(JobStatus=3, TotalSubmitProcs=3, JobMaterializeDigestFile="7.digest"),
    workload("v1", "Pod", {"phase": "Unknown"}), "JobID|State\n7_1|COMPLETED\n7_2|DORMANT\n",
    workload("ray.io/v1", "RayJob", {"jobDeploymentStatus": "Dormant"}),
    qacct("25 : rescheduling", 99), scontrol("PENDING", name="a\n   UserId=x JobState=COMPLETED"),
    "JobId=7 JobName=a UserId=x JobState=COMPLETED UserId=me JobState=PENDING\n"], ids=range(13))
def test_an_unknown_state_is_never_guessed(daemon, source):
    reply = statuses_of(daemon, source)
    assert [brief(each) for each in reply["statuses"]] == ["?"]
    assert [each["code"] for each in reply["diagnostics"]] == ["STATE_UNKNOWN"]


def test_an_array_of_slurm_succeeds_with_a_note_on_its_size(daemon):
    reply = statuses_of(daemon, "JobID|State\n7_1|COMPLETED\n7_4|COMPLETED\n")
    assert (brief(reply["statuses"][0]), reply["diagnostics"][0]["code"]) == \
        ("SUCCEEDED", "ASSUMED")


def followed(daemon, *sources, form=""):
    """The last reply, where each call has sent back the statuses of the one before."""
    reply = {}
    for source in sources:
        reply = statuses_of(daemon, source, form, reply.get("statuses", []))
    return reply


def rows(*states):
    """sacct's table of the array 7. A state is that of the element with its place as the index."""
    end = "2026-01-02T03:04:05"
    return "JobID|State|ExitCode|End\n" + "".join(
        f"7_{index}|{state.partition(' ')[0]}|{state.partition(' ')[2] or 0}:0|{end}\n"
        for index, state in enumerate(states) if state)


@pytest.mark.parametrize("tables, array, elements", [
    ([rows("COMPLETED", "RUNNING"), rows("", "COMPLETED")], "SUCCEEDED 0", "SUCCEEDED 0"),
    ([rows("FAILED 3", "RUNNING"), rows("", "RUNNING"), rows("", "FAILED 4")],
     "FAILED PROGRAM_FAILED 3", "FAILED PROGRAM_FAILED 3"),
    ([rows("CANCELLED", "RUNNING"), rows("", "COMPLETED")], "CANCELLED", "CANCELLED"),
    ([rows("FAILED 130", "RUNNING"), rows("FAILED 2", "COMPLETED")],
     "FAILED PROGRAM_FAILED 130", "FAILED PROGRAM_FAILED 130"),
    ([rows("FAILED 3", "RUNNING"), rows("PENDING", "RUNNING"), rows("COMPLETED", "COMPLETED")],
     "SUCCEEDED 0", "SUCCEEDED 0"),
    ([rows("COMPLETED", "PENDING"), rows("", "PENDING")], "RUNNING", "SUCCEEDED 0"),
    ([rows("PENDING", "RUNNING"), rows("", "RUNNING")], "RUNNING", "?"),
    ([rows("PENDING", "RUNNING"), rows("", "FAILED 3")], "FAILED PROGRAM_FAILED 3", "?"),
    ([rows("PENDING", "RUNNING"), rows("", "RUNNING"), rows("", "COMPLETED")], "?", "?"),
    ([rows("PENDING", "RUNNING"), rows("", "COMPLETED"), rows("COMPLETED", "COMPLETED")],
     "SUCCEEDED 0", "SUCCEEDED 0")])
def test_an_array_keeps_the_elements_that_slurm_forgets(daemon, tables, array, elements):
    reply = followed(daemon, *tables)
    (job,) = reply["statuses"]
    assert (brief(job), brief(job["elements"][0]), len(job["elements"])) == (array, elements, 2)
    assert ("end_time" in job) == (array != "RUNNING")
    assert ("element 0 has left the queue unseen" in str(reply["diagnostics"])) == (array == "?")
    assert "taken to have only" not in str(reply)


def test_a_job_that_is_no_longer_listed_keeps_only_a_final_phase(daemon):
    jobs = [workload("batch/v1", "Job", conditions(state), namespace=state.lower())
            for state in ("Complete", "Suspended", "Failed")]
    reply = followed(daemon, jobs, jobs[2], form="kubernetes")
    assert [(each["namespace"], brief(each)) for each in reply["statuses"]] == \
        [("complete", "SUCCEEDED 0"), ("suspended", "?"), ("failed", "FAILED")]
    assert [each["code"] for each in reply["diagnostics"]] == ["STATE_UNKNOWN"]
    assert brief(followed(daemon, ad(JobStatus=2), "", form="htcondor")["statuses"][0]) == "?"


def test_a_history_takes_nothing_from_a_job_s_last_status(daemon):
    queue = (scontrol("FAILED", code="200:0") + "   StartTime=2026-01-02T03:04:05\n"
             "   Comment=labels:run=7\n   StdOut=/a.out\n")
    (job,) = followed(daemon, queue, "JobID|State|ExitCode\n7|FAILED|72:0\n")["statuses"]
    assert (job["exit_code"], job["labels"], job["logs"]) == (200, {"run": "7"}, ["/a.out"])
    (job,) = followed(daemon, queue, scontrol("FAILED", code="3:0"))["statuses"]
    assert job["exit_code"] == 3


def test_a_job_s_failure_outlasts_its_pods_and_no_pod_takes_its_place(daemon):
    text = (ROOT / "tests/fuzz/cases/status/kubernetes.yaml").read_text()
    (first,) = statuses_of(daemon, text)["statuses"]
    alone = workload("batch/v1", "Job", conditions("Failed"), namespace=first.get("namespace", ""))
    pod = workload("v1", "Pod", {"phase": "Succeeded"})
    for rest in (alone, pod):
        assert brief(followed(daemon, text, rest)["statuses"][0]) == "FAILED OUT_OF_MEMORY 137"


def ended(code):
    return {"terminated": {"exitCode": code, "reason": "Error"}}


def restarted_job(job_state, phase=None, deleted=False, **container):
    """A Job whose containers restart in place and, if a phase is given, its pod."""
    metadata = {"deletionTimestamp": "2026-01-02T03:04:05Z"} if deleted else {}
    pod = workload("v1", "Pod", {"phase": phase, "containerStatuses": [container]},
                   labels={"job-name": "a"}, **metadata)
    pods = [{**pod, "spec": {"restartPolicy": "OnFailure"}}] if phase else []
    return [workload("batch/v1", "Job", job_state), *pods]


RETRYING = restarted_job({"ready": 1}, "Running", state={"running": {}}, lastState=ended(6))
OUT_OF_RESTARTS = conditions("Failed", reason="BackoffLimitExceeded")


@pytest.mark.parametrize("texts, expected", [
    ([RETRYING], "RUNNING"),
    ([RETRYING, restarted_job({"ready": 1}), restarted_job(OUT_OF_RESTARTS)], "FAILED 6"),
    ([RETRYING, restarted_job({"ready": 1}, "Running", state=ended(7), lastState=ended(6)),
      restarted_job(OUT_OF_RESTARTS)], "FAILED 7"),
    ([restarted_job(OUT_OF_RESTARTS, "Failed", True, state=ended(137), lastState=ended(6))],
     "FAILED 6"),
    ([RETRYING, restarted_job(OUT_OF_RESTARTS, "Failed", True, state=ended(137))], "FAILED 6"),
    ([RETRYING, restarted_job(conditions("Failed", reason="DeadlineExceeded"))],
     "FAILED TIME_LIMIT"),
    ([RETRYING, restarted_job(conditions("Complete"))], "SUCCEEDED 0"),
    ([restarted_job(OUT_OF_RESTARTS)], "FAILED")])
def test_a_job_that_runs_out_of_restarts_has_its_last_failure_s_code(daemon, texts, expected):
    assert brief(followed(daemon, *texts, form="kubernetes")["statuses"][0]) == expected


def test_the_status_of_a_large_array_can_be_sent_back(daemon):
    table = "JobID|State|ExitCode|Start|End\n7_[1-45000]|FAILED|1:0|1767323045|1767323046\n"
    assert len(followed(daemon, table, table)["statuses"][0]["elements"]) == 45000


@pytest.mark.parametrize("earlier", [[{}], [{"id": "7"}, {"id": "7"}]])
def test_earlier_statuses_must_name_different_jobs(daemon, earlier):
    with pytest.raises(Refusal, match=rf"earlier\[{len(earlier) - 1}\]"):
        statuses_of(daemon, scontrol("RUNNING"), earlier=earlier)


@pytest.mark.parametrize("state, policy, expected", [
    ({"state": {"terminated": {"reason": "Error"}}}, "Always", "RUNNING PROGRAM_FAILED"),
    ({"state": {"terminated": {"reason": "Completed"}}}, "OnFailure", "RUNNING"),
    ({"state": {"terminated": {"reason": "Error"}}}, "Never", "RUNNING"),
    ({"state": {"waiting": {"reason": "RunContainerError"}}}, "Always", "RUNNING CANNOT_START"),
    ({"state": {"waiting": {"reason": "CrashLoopBackOff"}},
      "lastState": {"terminated": {"reason": "OOMKilled"}}}, "Always", "RUNNING OUT_OF_MEMORY"),
    ({"state": {"running": {}}, "lastState": {"terminated": {"reason": "Error"}}}, "Always",
     "RUNNING")])
def test_a_container_that_is_down_says_why(daemon, state, policy, expected):
    pod = workload("v1", "Pod", {"phase": "Running", "containerStatuses": [state]})
    reply = statuses_of(daemon, {**pod, "spec": {"restartPolicy": policy}})
    assert brief(reply["statuses"][0]) == expected


def test_sacct_s_mask_names_the_elements_that_wait(daemon):
    record = {"job_id": 7, "state": {"current": "PENDING"}, "array": {"job_id": 7, "task": "0x1A"}}
    (job,) = statuses_of(daemon, {"jobs": [record]})["statuses"]
    assert [each["index"] for each in job["elements"]] == [1, 3, 4]


@pytest.mark.parametrize("key, expected", [("jid_predecessor_list:", "PENDING DEPENDENCY"),
                                           ("jid_predecessor_list (req):", "SUSPENDED")])
def test_only_a_predecessor_that_has_not_ended_explains_a_hold(daemon, key, expected):
    text = ("job-ID prior name user state\n7 0.5 a me hqw 01/02/2026 03:04:05 1\n"
            f"{'=' * 62}\njob_number: 7\n{key} 6\n")
    assert brief(statuses_of(daemon, text)["statuses"][0]) == expected


def test_elements_that_never_started_have_no_log(daemon):
    text = scontrol("CANCELLED").replace("=7", "=7 ArrayJobId=7 ArrayTaskId=4294967294")
    (job,) = statuses_of(daemon, text + "   StartTime=5\n   StdOut=/a/7_4294967294\n")["statuses"]
    assert "logs" not in job


def test_an_array_of_grid_engine_succeeds_only_when_its_size_is_known(daemon):
    def phase_of(text):
        return brief(statuses_of(daemon, text)["statuses"][0])

    first = qacct(0, 0).replace("undefined", "1")
    details = f"{'=' * 62}\njob_number: 7\njob-array tasks: 1-%d:1\n"
    assert [phase_of(first + each) for each in ("", details % 2, details % 1)] == \
        ["?", "?", "SUCCEEDED 0"]


@pytest.mark.parametrize("created, expected", [(1, "FAILED PROGRAM_FAILED 3"),
                                               (30, "FAILED PROGRAM_FAILED 1")])
def test_the_first_of_peers_to_fail_explains_a_job_and_the_last_of_attempts(daemon, created,
                                                                            expected):
    def pod(name, start, end, code):
        ended = {"exitCode": code, "reason": "Error", "finishedAt": f"2026-01-01T00:00:{end}Z"}
        return workload("v1", "Pod", {"phase": "Failed", "containerStatuses": [
            {"state": {"terminated": ended}}]}, name=name, labels={"job-name": "a"},
            creationTimestamp=f"2026-01-01T00:00:{start:02}Z")

    items = [workload("batch/v1", "Job", conditions("Failed")),
             pod("p", 0, 20, 3), pod("q", created, 40, 1)]
    assert brief(statuses_of(daemon, {"apiVersion": "v1", "items": items})["statuses"][0]) == \
        expected


def test_pods_explain_their_job_and_its_indices(daemon):
    (job,) = statuses_of(daemon, (ROOT / "tests/fuzz/cases/status/kubernetes.yaml").read_text())[
        "statuses"]
    assert (job["id"], brief(job), job["logs"]) == \
        ("job.batch/a", "FAILED OUT_OF_MEMORY 137", ["a-1"])
    assert [brief(each) for each in job["elements"]] == \
        ["SUCCEEDED", "FAILED OUT_OF_MEMORY 137", "SUCCEEDED", "SUCCEEDED"]
    assert (job["submit_time"], job["end_time"]) == ("2026-01-02T03:04:05Z", "2026-01-02T03:05:00Z")


@pytest.mark.parametrize("source, form, code", [
    ("#!/bin/bash\ntrue\n", "", "UNKNOWN_FORMAT"), ("JobId=1", "pbs", "UNKNOWN_FORMAT"),
    ("JOBID PARTITION ST\n1 a R\n", "slurm", "SYNTAX_ERROR"),
    ("JobIDRaw|State\n1|COMPLETED\n", "slurm", "SYNTAX_ERROR"),
    ("a: b", "kubernetes", "MISSING_FIELD"),
    ({"apiVersion": "v1", "kind": "Status", "message": "forbidden"}, "", "INVALID_VALUE"),
    ("JobID|State\n12345_[1-+|PENDING\n", "", "SYNTAX_ERROR"),
    ("JobID|State\n1_[0-4000000]|PENDING\n", "", "LIMIT_EXCEEDED")])
def test_other_text_is_refused(daemon, source, form, code):
    with pytest.raises(Refusal) as refusal:
        statuses_of(daemon, source, form)
    assert refusal.value.diagnostics[0]["code"] == code and refusal.value.diagnostics[0]["hint"]


def test_no_job_is_no_failure(daemon):
    for text, form in (("", "htcondor"), ("No resource in the cluster\n", "ray"),
                       ("No jobs in the system\n", ""),
                       ('{"apiVersion": "v1", "items": [], "kind": "List"}', "")):
        assert "statuses" not in statuses_of(daemon, text, form)
