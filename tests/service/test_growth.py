"""A small job cannot ask for a huge result, and a large one keeps its meaning."""

import json
import random
import re

import pytest

from harness.daemon import Daemon, Refusal


def container(**more):
    return {"name": "main", "image": "busybox", "command": ["env"], **more}


def job(groups=1, replicas=1, config=None, **more):
    return {"name": "big",
            "groups": [{"name": f"g{n}", "replicas": replicas, "containers": [container(**more)]}
                       for n in range(groups)],
            "config_maps": [{"name": "shared", "data": config}] if config else []}


def variables(count, **source):
    return [{"name": f"V{n}", **source} for n in range(count)]


def manifest(pod, **spec):
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "big"},
            "spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [pod]}}, **spec}}


def file_of(documents):
    return {"content": "\n---\n".join(map(json.dumps, documents))}


def jobs_that_share(count):
    shared = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "shared"},
              "data": {"key": "x" * 500_000}}
    user = manifest(container(envFrom=[{"configMapRef": {"name": "shared"}}]))
    return file_of([shared, *[user] * count])


LONG = {"key": "x" * 100_000}
# A request of that many parts.
COPIES = {
    "hosts in variables": lambda count: {"target": "kubernetes", "job": job(
        replicas=5000, env=variables(count, fact="FACT_HOSTS"))},
    "hosts in groups": lambda count: {"target": "kubernetes", "job": job(
        groups=count, replicas=20, env=variables(1, fact="FACT_ALL_HOSTS"))},
    "a key in variables": lambda count: {"target": "skyshift", "job": job(
        config=LONG, env=variables(count, config_map={"name": "shared", "key": "key"}))},
    "a key in a script": lambda count: {"target": "slurm", "job": job(
        config=LONG, env=variables(count, config_map={"name": "shared", "key": "key"}))},
    "a map under prefixes": lambda count: {"target": "skyshift", "job": job(
        config=LONG, env_from=[{"config_map": "shared", "prefix": f"P{n}"} for n in range(count)])},
    "a map in jobs": lambda count: {"target": "kubernetes", "source": jobs_that_share(count)},
    "a script in components": lambda count: {"target": "kubernetes", "image": "bash", "source": {
        "content": "#!/bin/sh\n" + "#SBATCH hetjob\n".join(["#SBATCH -N1\n"] * min(count, 100))
        + f"srun echo {'x' * 90_000}\n"}},
}


def limit_met(daemon, request):
    with pytest.raises(Refusal) as refused:
        daemon.call("Translate", request)
    assert refused.value.diagnostics[0]["code"] == "LIMIT_EXCEEDED"
    return refused.value.diagnostics[0]["message"]


@pytest.mark.parametrize("kind", COPIES)
def test_copies_are_bounded(daemon, kind):
    request = COPIES[kind]
    assert daemon.call("Translate", request(2))["documents"]
    assert f"limit of {64 << 20} bytes" in limit_met(daemon, request(300))


@pytest.mark.parametrize("target", ["jobglot", "kubernetes", "kuberay"])
def test_indentation_counts_as_output(target):
    request = {"job": job(config={"key": "x\n" * 20_000}), "target": target}
    with Daemon("--max-reply-bytes=100000") as daemon:
        assert "limit of 100000 bytes" in limit_met(daemon, request)


@pytest.mark.parametrize("target", ["ray", "kuberay"])
def test_a_long_script_is_refused_before_rays_plan_is_built(daemon, target):
    script = "#!/bin/sh\n" + "\n" * 200_000 + "env\n"
    request = {"job": job(replicas=2, command=[], script=script), "target": target}
    # The plan would take many bytes for each line.
    size = int(re.findall(r"at least (\d+) bytes", limit_met(daemon, request))[0])
    assert len(script) <= size < 2 * len(script)


def test_a_job_has_a_limit_on_its_containers(daemon):
    many = {"groups": [{"containers": [{"name": f"c{n}"} for n in range(16_385)]}]}
    assert "limit of 16384" in limit_met(daemon, {"job": many, "target": "kubernetes"})


def test_a_service_goes_with_the_first_job_that_it_selects(daemon):
    def labelled(name, space, **labels):
        each = manifest(container()) | {"metadata": {"name": name, "namespace": space}}
        each["spec"]["template"]["metadata"] = {"labels": labels}
        return each

    def service(name, space, selector):
        return {"apiVersion": "v1", "kind": "Service", "spec": {"selector": selector},
                "metadata": {"name": name, "namespace": space}}

    source = file_of([
        labelled("a", "x", app="web"), labelled("b", "y", app="web"),
        labelled("c", "", app="web", tier="db"), labelled("d", "y", app="web", tier="db"),
        service("by-namespace", "y", {"app": "web"}), service("by-name", "y", {"job-name": "d"}),
        service("by-both", "y", {"app": "web", "tier": "db"}), service("by-none", "y", {"a": "b"})])
    jobs = daemon.call("Detranslate", {"source": source})["jobs"]
    assert [[each["object"]["metadata"]["name"] for each in owner["companions"]]
            for owner in jobs] == [["by-none"], ["by-namespace"], ["by-both"], ["by-name"]]


@pytest.mark.parametrize("field", ["name", "namespace", "queue", "priority_class", "image"])
def test_names_that_are_copied_are_short(daemon, field):
    def request(size):
        text = {field: "x" * size}
        return {"target": "slurm"} | ({"job": job(), **text} if field == "image" else
                                      {"job": job() | text})

    assert daemon.call("Translate", request(1024))["documents"]
    assert "limit of 1024" in limit_met(daemon, request(1025))


def test_the_jobs_of_a_file_share_the_limit_on_a_reply():
    def request(count):
        sweep = job(replicas=2) | {"array": {"indices": [{"first": 1, "last": 10}]}}
        jobs = [sweep | {"name": f"big{number}"} for number in range(count)]
        return {"source": file_of(jobs) | {"format": "jobglot"}, "target": "kubernetes"}

    with Daemon("--max-reply-bytes=100000") as daemon:
        assert daemon.call("Translate", request(2))["documents"]
        assert "limit of 100000 bytes" in limit_met(daemon, request(100))


def test_each_of_many_peers_names_is_carried(daemon):
    env = [*variables(2000, value="big-1.big"), {"name": "V0", "value": "$(V1)"}]
    source = manifest(container(env=env), completionMode="Indexed", completions=2, parallelism=2)
    source["spec"]["template"]["spec"]["subdomain"] = "big"
    reply = daemon.call("Translate", {"source": file_of([source]), "target": "slurm"})
    # The first is overridden, and the second is referred to.
    assert reply["documents"][0]["content"].count("$(peer_host 1)") == 1998


def test_ranges_overlap_as_their_indices_do(daemon):
    rng = random.Random(6)
    cases = [[range(rng.randrange(60), rng.randrange(60, 400), rng.randrange(1, 25))
              for _ in range(2)] for _ in range(200)]
    cases.append([range(5, 2**31, 2**16 - 1), range(4, 2**31, 2**16 + 1)])
    requests = [{"target": "jobglot", "job": job() | {"array": {"indices": [
        {"first": each.start, "last": each.stop - 1, "step": each.step} for each in ranges]}}}
        for ranges in cases]
    results = daemon.call("BatchTranslate", {"requests": requests})["results"]
    for (first, second), result in zip(cases, results, strict=True):
        if shared := set(first) & set(second):
            assert f"the index {min(shared)} occurs twice" in result["error"]["message"]
        else:
            assert "error" not in result


def test_only_the_first_unknown_volumes_get_a_suggestion(daemon):
    wrong = job(mounts=[{"volume": "dtaa", "path": f"/{n}"} for n in range(21)])
    wrong["groups"][0]["volumes"] = [{"name": "data", "scratch": {}}]
    found = daemon.call("Validate", {"job": wrong})["diagnostics"]
    assert [each["hint"] for each in found] == [
        *['did you mean "data"?'] * 20, "declare it under volumes"]


def test_a_misspelt_profile_is_found_among_many(tmp_path):
    profiles = tmp_path / "profiles.yaml"
    profiles.write_text(json.dumps({"profiles": [{"name": f"team{n}-gpu"} for n in range(100)]}))
    with Daemon("--config", profiles) as daemon, pytest.raises(Refusal) as refused:
        daemon.call("Translate", {"job": job(), "target": "slurm", "profile": "taem97-gpu"})
    assert refused.value.diagnostics[0]["hint"].startswith('did you mean "team97-gpu"?')
