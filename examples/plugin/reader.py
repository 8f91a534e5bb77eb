"""Reads a Nomad job. Each key becomes a field, is kept in native_configs, or is refused."""

import math
import re

from jobglot.v1 import backend_plugin_pb2 as plugin
from jobglot.v1 import job_pb2 as model
from jobglot.v1.diagnostic_pb2 import SEVERITY_ERROR

from . import nomad
from .nomad import CONTAINER, GROUP
from .sections import Refusal, Section, parse


def read(request: plugin.ReadRequest) -> plugin.ReadResponse:
    response = plugin.ReadResponse()
    try:
        root = parse(request.content)
        Reader(request, response.jobs.add()).read_job(
            root.section("Job") if "Job" in root.values else root)
        refusals = list(root.leftovers())
    except Refusal as refusal:
        refusals = [refusal]
    # A bad file is answered with diagnostics. An exception would mean that the plugin has failed.
    for each in refusals:
        response.diagnostics.add(severity=SEVERITY_ERROR, **each.fields)
    return response


def literal(config: Section, key: str, text: object) -> str:
    """The text that a string of a task's Config stands for."""
    plain = str(text).replace("$${", "${").replace("%%{", "%{")
    if nomad.escaped(plain) != text:
        raise config.refusal(key, "only strings without interpolation are supported",
                             "let a shell expand the variable, as $NAME")
    return plain


class Reader:
    def __init__(self, request: plugin.ReadRequest, located: plugin.LocatedJob) -> None:
        self.request = request
        self.origins = located.origins
        self.job = located.job
        self.group = self.job.groups.add()
        self.container = self.group.containers.add()

    def record(self, field: str, section: Section, key: str) -> None:
        """Says where a field came from, so that any writer's diagnostics can point there."""
        self.origins.add(field=field, **section.place(key))

    def read_job(self, job: Section) -> None:
        if job.take("Type", "service") != "batch":
            raise job.refusal("Type", "only batch jobs are supported", 'set Type to "batch"')
        self.job.name, self.job.namespace = job.take("ID", ""), job.take("Namespace", "")
        self.record("name", job, "ID")
        self.record("namespace", job, "Namespace")
        for key in nomad.NATIVE_KEYS:
            value = job.values.pop(key, None)
            if value is not None and (key, value) != ("Name", self.job.name):
                self.job.native_configs[self.request.backend][key] = value
                self.record(f"native_configs.{self.request.backend}.{key}", job, key)

        group = job.only_item("TaskGroups")
        task = group.only_item("Tasks")
        self.group.name, self.container.name = group.take("Name", ""), task.take("Name", "")
        self.record(GROUP, job, "TaskGroups")
        self.record(CONTAINER, group, "Tasks")
        self.read_retries(group)
        self.read_resources(task.section("Resources"))
        config = self.read_program(task)
        self.read_own_variables(task)
        self.read_env(task.section("Env"))
        self.read_count(group)
        if nomad.needs_path_search(self.container):
            raise config.refusal("command", "Nomad ignores work_dir and PATH when it looks for "
                                 "this program, and other managers do not", "give its whole path")

    def read_count(self, group: Section) -> None:
        """A group's allocations are independent of each other, as an array's elements are."""
        count = group.take("Count", 1)
        if count == 0:
            raise group.refusal("Count", "the group would never run", "give a count from 1")
        if count > 1 or any(each.fact == model.FACT_ARRAY_INDEX for each in self.container.env):
            self.job.array.indices.add(first=0, last=count - 1)
            self.record("array", group, "Count")

    def read_retries(self, group: Section) -> None:
        restart, reschedule = group.section("RestartPolicy"), group.section("ReschedulePolicy")
        self.record("retries", group, "ReschedulePolicy")
        if not (restart.values or reschedule.values):
            self.job.retries.limit = nomad.DEFAULT_RETRIES
            self.job.spellings.append(nomad.default_retries_spelling(self.request.backend))
        elif (restart.take("Attempts", 3), restart.take("Mode", "fail")) == (0, "fail"):
            self.job.retries.limit = reschedule.take("Attempts", 1)
        else:
            raise group.refusal("RestartPolicy", "restarts on the same node are not supported",
                                'set Attempts to 0 and Mode to "fail", and use ReschedulePolicy')

    def read_resources(self, stated: Section) -> None:
        resources = self.container.resources
        if (speed := nomad.mhz_per_cpu(self.request)) is None:
            raise Refusal(**nomad.BAD_MHZ)
        if mhz := stated.take("CPU", 0):
            millis = math.ceil(mhz * 1000 / speed)
            resources.cpu = f"{millis}m" if millis % 1000 else str(millis // 1000)
            self.record(f"{CONTAINER}.resources.cpu", stated, "CPU")
        if mebibytes := stated.take("MemoryMB", 0):
            resources.memory, resources.memory_is_limit = f"{mebibytes}Mi", True
            self.record(f"{CONTAINER}.resources.memory", stated, "MemoryMB")

    def read_program(self, task: Section) -> Section:
        """Returns the task's Config."""
        if task.take("Driver", "") != "raw_exec":
            raise task.refusal("Driver", "only the driver raw_exec is supported", "use raw_exec")
        container, config = self.container, task.section("Config")
        container.working_directory = literal(config, "work_dir", config.take("work_dir", ""))
        words = [config.take("command", ""), *config.take("args", list[str]())]
        if words[:2] == nomad.WRAPPER_SHELL and words[3:4] == [nomad.WRAPPER_NAME] and words[4:]:
            container.wrapper, words = literal(config, "args", words[2]), words[4:]
        if words[0] == nomad.SCRIPT_PATH:
            self.read_script(task.only_item("Templates"))
        else:
            container.command.append(literal(config, "command", words[0]))
        container.args.extend(literal(config, "args", each) for each in words[1:])
        self.record(f"{CONTAINER}.command", config, "command")
        self.record(f"{CONTAINER}.args", config, "args")
        return config

    def read_script(self, template: Section) -> None:
        text = template.take("EmbeddedTmpl", "")
        self.container.script = text.replace(nomad.TEMPLATE_BRACES, "{{")
        for key, value in nomad.SCRIPT_TEMPLATE.items():
            if template.take(key, "") != value:
                raise template.refusal(key, "the template is not the script", f"give {value}")
        if self.container.script.replace("{{", nomad.TEMPLATE_BRACES) != text:
            raise template.refusal("EmbeddedTmpl", "a template's actions are not supported",
                                   "let the script compute the value")

    def read_own_variables(self, task: Section) -> None:
        """Asks for those of Nomad's variables that any manager can give, as facts."""
        for name in sorted(set(re.findall(r"\bNOMAD_\w+", nomad.program_text(self.container)))):
            if fact := nomad.FACTS.get(f"${{{name}}}"):
                self.container.env.add(name=name, fact=fact)
            else:
                # With this, Jobglot refuses to send the job to a manager that lacks the variable.
                self.job.written_for = self.request.backend
                self.record("written_for", task, "Config")

    def read_env(self, env: Section) -> None:
        for name in list(env.values):
            self.record(f"{CONTAINER}.env[{len(self.container.env)}]", env, name)
            value = env.take(name, "")
            if value in nomad.FACTS:
                self.container.env.add(name=name, fact=nomad.FACTS[value])
            elif nomad.REFERENCE.search(value):
                raise env.refusal(name, "this interpolation is not supported",
                                  f"give plain text, or one of {', '.join(nomad.FACTS)}")
            else:
                self.container.env.add(name=name, value=value)
