"""What a container is given when it runs on the real Slurm, under each real runtime."""

import base64
import json
import uuid

import pytest

from harness.cli import convert
from harness.pod_site import Site, everywhere, facts, in_images, is_running, values
from harness.testbed import APP_IMAGE, ENTRY_IMAGE, SHELL_IMAGE


@pytest.fixture
def site(slurm, apptainer, runtime, tmp_path):
    return Site(slurm, runtime, tmp_path if runtime == "podman" else slurm.become_user())


@everywhere
def test_values_arrive_byte_for_byte(site):
    variables = {
        "GREETING": "it's a fine day", "IDS": "4,5", "SHELLY": "`id` $HOME $(id) \"x\" \\n !!",
        "LINES": "a\n\nb\n", "DOS": "a\r\nb", "EMPTY": "", "UNICODE": "naïve ✓", "a.b-c": "dots",
        "HOME": "/elsewhere", "UID": "5", "PATH": "/bin:/usr/bin", "IFS": ":", "TMPDIR": "/none",
        "pod_status": "mine", "SLURM_NODEID": "9",
    }
    shown = site.container(command=["cat", "/proc/self/environ"], env=values(**variables))
    outcome = site.run(site.group(shown), retries={"limit": 1})
    entries = [entry for entry in outcome.output.split("\0") if "=" in entry]
    for name, value in variables.items():
        # The runtime's own messages come before the first entry.
        assert any(f"\n{entry}".endswith(f"\n{name}={value}") for entry in entries), name


@everywhere
def test_references_expand_from_earlier_variables_only(site):
    env = [*values(EARLY="$(DIR)", DIR="/data", UID="7"), *facts("RANK"),
           *values(BOTH="$(DIR)/$(RANK) $$(DIR) $(UID)")]
    arguments = ["$(DIR)", "$DIR", "$(EARLY)", "$(BOTH)", "$(LEAK)", "a$$b", "", "*"]
    printer = site.container(command=["printf", "OUT [%s]\\n"], args=arguments, env=env,
                             expand_references=True)
    outcome = site.run(site.group(printer), env={"LEAK": "host"})
    expected = ["/data", "$DIR", "$(DIR)", "/data/0 $(DIR) 7", "$(LEAK)", "a$b", "", "*"]
    assert outcome.printed == sorted(f"[{each}]" for each in expected), outcome.output


@in_images
def test_entrypoint_and_default_arguments(site):
    def entry(name, **fields):
        return site.container(name=name, image=ENTRY_IMAGE, **fields)

    outcome = site.run(site.group(
        entry("defaults"),
        entry("args", args=["--fast", "$HOME `id`"]),
        entry("home", args=["with home"], env=values(HOME="/h")),
        entry("command", command=["echo", "OUT alone"])))
    assert outcome.printed == ["[$HOME `id`]", "[--fast]", "[default]", "[with home]", "alone"]


@in_images
def test_the_container_is_apart_from_the_host(site):
    shell = 'touch /new here && echo "OUT $PWD ${LEAK-unset} $PATH"; ls /bin/busybox'
    apart = site.container(command=["sh", "-c", shell], working_directory="/not/there")
    outcome = site.run(site.group(apart), env={"LEAK": "host"})
    assert outcome.succeeded, outcome.output
    assert outcome.printed[0].startswith("/not/there unset /bin")


@everywhere
def test_working_directory_and_script(site):
    script = site.container(script='#!/bin/bash\necho "OUT $PWD ${BASH_VERSION:+bash} $1"\n',
                            wrapper='echo OUT wrapped; exec "$@"', args=["one"],
                            working_directory="/bin")
    assert site.run(site.group(script)).printed == ["/bin bash one", "wrapped"]


@pytest.mark.parametrize("runtime", ["apptainer", "none"])
def test_gpus_are_visible(site):
    user = site.container('echo "OUT $CUDA_VISIBLE_DEVICES"', resources={"gpus": 2})
    (devices,) = site.run(site.group(user), queue="gpu").printed
    assert len(devices.split(",")) == 2


@in_images
def test_config_map_files_are_exact(site):
    binary = bytes(range(256))
    text = "no final newline: 'a' \"b\" $c\r\n\\"
    settings = {"name": "settings", "data": {"text": text, "run.sh": "echo OUT ran\n"},
                "binary_data": {"blob": base64.b64encode(binary).decode()}}
    volumes = [
        {"name": "all", "config_map": {"name": "settings"}},
        {"name": "some", "config_map": {"name": "settings", "mode": 0o440, "items": [
            {"key": "run.sh", "path": "bin/go", "mode": 0o755}, {"key": "text", "path": "t"}]}},
    ]
    mounts = [{"volume": "all", "path": "/etc/a,b:c"}, {"volume": "some", "path": "/some"},
              {"volume": "all", "path": "/bin/one", "sub_path": "text"}]
    reader = site.container(
        "cp /etc/a,b:c/* /bin/one .; sh /some/bin/go; touch /some/x || echo OUT read-only;"
        "stat -c 'OUT %a %n' /some/t /some/bin/go /etc/a,b:c/blob; ls /bin/busybox",
        mounts=mounts)
    outcome = site.run(site.group(reader, volumes=volumes), config_maps=[settings])
    assert outcome.succeeded, outcome.output
    assert outcome.printed == ["440 /some/t", "644 /etc/a,b:c/blob", "755 /some/bin/go", "ran",
                               "read-only"]
    assert (site.shared / "blob").read_bytes() == binary
    assert (site.shared / "text").read_bytes() == text.encode()
    assert (site.shared / "one").read_bytes() == text.encode()


@in_images
def test_claims_host_paths_and_nested_mounts(site):
    claimed, made = site.slurm.make_folder(site.root / "claimed"), site.root / "made/here"
    (site.root / "file").write_text("OUT file\n")
    site.settings["claims"] = {"results": str(claimed)}
    volumes = [{"name": "claim", "claim": {"name": "results"}},
               {"name": "made", "host": {"path": str(made), "create": True}},
               {"name": "file", "host": {"path": str(site.root / "file"), "create": True}},
               {"name": "memory", "scratch": {"in_memory": True}}]
    mounts = [{"volume": "made", "path": "/out/inner"}, {"volume": "file", "path": "/file"},
              {"volume": "claim", "path": "/out", "sub_path": "run/1"},
              {"volume": "memory", "path": "/dev/shm"}]
    writer = site.container("touch /out/a /out/inner/b /dev/shm/c && cat /file", mounts=mounts)
    outcome = site.run(site.group(writer, volumes=volumes))
    assert (outcome.succeeded, outcome.printed) == (True, ["file"]), outcome.output
    assert (claimed / "run/1/a").exists() and (made / "b").exists()


@everywhere
def test_secrets_come_from_the_submitter(site):
    secret = f"s3cr,'\"$t {uuid.uuid4().hex}"
    folder = site.root / "secret"
    folder.mkdir()
    (folder / "USER").write_text("ada")
    user = site.container(
        'printf "OUT %s\\n" "$PASSWORD" "$URL" "${MAYBE-unset}" "$DB_USER" "$APP_LEVEL" "$ONE";'
        "touch started; until test -e seen; do sleep 0.2; done",
        expand_references=True,
        env_from=[{"config_map": "settings", "prefix": "APP_"}, {"secret": "db", "prefix": "DB_"}],
        env=[{"name": "PASSWORD", "secret": {"name": "db", "key": "password"}},
             {"name": "MAYBE", "secret": {"name": "db", "key": "other", "optional": True}},
             {"name": "ONE", "config_map": {"name": "settings", "key": "LEVEL"}},
             *values(URL="$(DB_USER):$(PASSWORD)")])
    script = site.script(site.group(user),
                         config_maps=[{"name": "settings", "data": {"LEVEL": "it's 3"}}])

    refused = site.slurm.run([script], env={"SECRET_DB": str(folder)})
    assert not refused.succeeded and "PASSWORD" in refused.output and refused.printed == []

    job = site.slurm.submit(script, env={"SECRET_DB": str(folder), "PASSWORD": secret})
    site.await_file("started")
    assert not is_running(secret[-32:])
    (site.shared / "seen").touch()
    site.await_end(job, "COMPLETED")
    log = (site.slurm.folder / f"slurm-{job}.out").read_text()
    assert [line[4:] for line in log.splitlines() if line.startswith("OUT ")] == [
        secret, f"ada:{secret}", "unset", "ada", "it's 3", "it's 3"]


@in_images
def test_secret_volume(site):
    folder = site.root / "secret"
    folder.mkdir()
    (folder / "tls.key").write_text("OUT key\n")
    volumes = [{"name": "tls", "secret": {"name": "tls", "mode": 0o400}},
               {"name": "absent", "secret": {"name": "absent", "optional": True}}]
    reader = site.container("cat /tls/*; stat -c 'OUT %a' /tls/*; echo OUT none$(ls /absent)",
                            mounts=[{"volume": name, "path": f"/{name}"}
                                    for name in ("tls", "absent")])
    outcome = site.run(site.group(reader, volumes=volumes), env={"SECRET_TLS": str(folder)})
    assert outcome.printed == ["400", "key", "none"], outcome.output


@everywhere
def test_each_replica_starts_once_with_its_facts(site):
    env = facts("RANK", "SIZE", "HOSTS", "NODE_NAME", "ADDRESS", "JOB_ID", "REPLICA_NAME",
                "NAMESPACE")
    teller = site.container("echo OUT " + " ".join(f"${each['name']}" for each in env), env=env)
    outcome = site.run(site.group(teller, replicas=2, tasks_per_replica=2), namespace="lab")
    first, second = (line.split() for line in outcome.printed)
    assert (first[:2], second[:2]) == (["0", "2"], ["1", "2"])
    assert first[2] == second[2] == f"{first[3]},{second[3]}"
    assert first[4].startswith("127.") and first[4] != second[4]
    assert first[5] == second[5] and first[6] != second[6] and first[7] == "lab"


def test_replicas_start_where_the_site_exports_nothing(slurm, tmp_path):
    """Root submits it, since Slurm then needs a login shell, which the tests' user lacks."""
    site = Site(slurm, "none", tmp_path)
    site.settings["options"] = {"export": "NONE"}
    outcome = site.run(site.group(site.container("echo OUT $RANK", env=facts("RANK")), replicas=2))
    assert outcome.printed == ["0", "1"], outcome.output


@everywhere
def test_array_elements_know_their_index(site):
    element = site.container("echo OUT $ARRAY_INDEX", env=facts("ARRAY_INDEX"))
    outcome = site.run(site.group(element), array={"indices": [{"first": 3, "last": 4}]})
    assert outcome.printed == ["3", "4"]


@everywhere
def test_a_job_written_for_slurm_runs_once_with_its_variables(site):
    script = site.container(script='#!/bin/bash\necho "OUT $SLURM_JOB_NUM_NODES $A"\n',
                            env=values(A="x"))
    assert site.run(site.group(script, replicas=2), written_for="slurm").printed == ["2 x"]


@in_images
def test_setup_lines_and_flags(site):
    site.settings["setup"] = [f"echo OUT set up >{site.shared}/note"]
    site.settings["container_flags"] = ["--env", "SITE=a b"]
    outcome = site.run(site.group(site.container('cat note; echo "OUT $SITE"')))
    assert outcome.printed == ["a b", "set up"], outcome.output


@in_images
def test_the_image_keeps_its_directory_home_and_files_and_has_room(site):
    shell = ('cat main.txt "$HOME/.config/model" /tmp/baked; echo OUT late >/dev/stderr;'
             "for f in /tmp/big /big; do head -c 104857600 /dev/zero >$f || exit; done;"
             "echo OUT $(id -u) >/dev/stdout")
    outcome = site.run(site.group(site.container(image=APP_IMAGE, command=["sh", "-c", shell])))
    user = "0" if site.runtime == "podman" else "65534"
    assert outcome.printed == [user, "baked", "late", "main", "model"], outcome.output


def test_the_root_is_the_pods_own_and_a_new_directory_is_empty(slurm, apptainer):
    shell = ("rm -r /home/app/.config && mv /tmp /old && "
             'echo "OUT $PWD [$(ls -A)] $(id -un) $(hostname)"')
    pod = {"restartPolicy": "Never", "containers": [
        {"name": "main", "image": APP_IMAGE, "workingDir": "/app/src",
         "command": ["sh", "-c", shell.replace("$", "$$")]}]}
    manifest = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "pair"},
                "spec": {"completions": 2, "parallelism": 2, "template": {"spec": pod}}}
    slurm.become_user()
    outcome = slurm.run(convert(json.dumps(manifest), "slurm"))
    starts, hosts = zip(*(line.rsplit(" ", 1) for line in outcome.printed))
    assert starts == ("/app/src [] nobody",) * 2 and len(set(hosts)) == 2, outcome.output


INDEX = [{"name": "JOB_COMPLETION_INDEX", "fact": "FACT_ARRAY_INDEX"}]


@everywhere
def test_each_pod_has_its_own_localhost_name_and_memory(site):
    server = site.container(
        "mkdir $(hostname); cd $(hostname); hostname | tee index.html >/dev/shm/$(hostname);"
        "sleep 1; exec busybox httpd -f -p 18474", name="server", sidecar=True, env=INDEX,
        startup_probe={"port": 18474, "http_path": "/", "period": "1s", "failures": 60})
    client = site.container(
        "echo OUT $HOSTNAME $(busybox wget -qO- http://$(hostname):18474)"
        " $(cat /dev/shm/$HOSTNAME); rm /dev/shm/$HOSTNAME; echo OUT done >/dev/stderr",
        name="client", env=INDEX)
    outcome = site.run(site.group(client, init_containers=[server], termination_grace="1s"),
                       array={"indices": [{"last": 1}]})
    assert outcome.printed == ["done", "done", "pod-0 pod-0 pod-0", "pod-1 pod-1 pod-1"], (
        outcome.output)


@everywhere
def test_replicas_have_their_cpus_and_reach_each_other_by_host_name(site):
    port = 18475 + ["apptainer", "podman", "none"].index(site.runtime)
    shell = (f"if [ $(hostname) = pod-0 ]; then mkdir www; echo OUT $(hostname) >www/index.html;"
             f"busybox httpd -f -p {port} -h www & until test -e got; do sleep 0.2; done; kill $!;"
             f"else until busybox wget -qO- http://pod-0:{port}; do sleep 0.2; done; touch got;"
             "echo OUT $SLURM_CPUS_PER_TASK; fi")
    env = [{"name": "JOB_COMPLETION_INDEX", "fact": "FACT_RANK"}]
    outcome = site.run(site.group(site.container(shell, env=env, resources={"cpu": "12"}),
                                  replicas=2))
    assert outcome.printed[-1:] == ["pod-0"], outcome.output
    assert site.runtime != "none" or outcome.printed[0] == "12"


# Pyxis cannot run here. This srun does what its source does to a PyTorch image, under Apptainer.
PYXIS = """#!/bin/bash
[[ $* == *--container-image* ]] || exec /usr/bin/srun "$@"
options=()
until [[ $1 == -- ]]; do [[ $1 == --*container-* ]] || options+=("$1"); shift; done
etc=$(mktemp -d -p "$HOME")
echo 'exec "$@"' >"$etc/rc.local"
echo 'cd /bin; . /etc/rc.local
exec sh -c "echo OUT \\$PWD \\$RANK \\${LOCAL_RANK-none} $*"' >"$etc/rc"
exec /usr/bin/srun "${options[@]}" apptainer exec --unsquash --compat --no-home --pwd=/ \\
  --env=RANK=0,LOCAL_RANK=0 --bind="$etc/rc:/etc/rc,$etc/rc.local:/etc/rc.local" \\
  docker://IMAGE "${@:2}"
""".replace("IMAGE", SHELL_IMAGE)


@pytest.mark.parametrize("runtime", ["pyxis"])
def test_under_pyxis_the_entrypoint_gets_its_directory_and_rank(site):
    (site.root / "srun").write_text(PYXIS)
    (site.root / "srun").chmod(0o755)
    entry = site.container(args=["fast"], working_directory="/not/there", env=facts("RANK"))
    outcome = site.run(site.group(entry, replicas=2),
                       env={"PATH": f"{site.root}:{site.slurm.env['PATH']}"})
    assert outcome.printed == [f"/not/there {rank} none fast" for rank in "01"], outcome.output
