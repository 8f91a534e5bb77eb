#!/usr/bin/env python3
"""Prints translators/kube/pod/schema_table.inc, from the API server that kubectl points at."""

import json
import re
import subprocess
from collections.abc import Iterator
from typing import Any

Schema = dict[str, Any]
Row = tuple[str, str, str, str, str]

# The kinds that Jobglot reads, by OpenAPI document. All that they refer to is included.
ROOTS = {
    "api/v1": ["Pod", "ConfigMap"],
    "apis/apps/v1": ["Deployment"],
    "apis/batch/v1": ["Job", "CronJob"],
}
# Custom resources, whose definitions must be installed. They spell every type out in place.
CUSTOM_ROOTS = {
    "apis/jobset.x-k8s.io/v1alpha2": "JobSet",
    "apis/ray.io/v1": "RayJob",
    "apis/kubeflow.org/v1": "PyTorchJob",
    "apis/kubeflow.org/v2beta1": "MPIJob",
    "apis/trainer.kubeflow.org/v1alpha1": "TrainJob",
    "apis/batch.volcano.sh/v1alpha1": "VolcanoJob",
}
# The kinds that have another name in the table, since their own is taken.
OWN_NAMES = {"VolcanoJob": "Job"}
# Named types that are no mapping with known keys.
SCALARS = {"Quantity": "quantity", "IntOrString": "int-or-string", "Time": "string",
           "FieldsV1": "any"}
# A mapping of metadata and a spec, by the type of the spec.
TEMPLATES = {"PodSpec": "PodTemplateSpec", "JobSpec": "JobTemplateSpec"}
# Lists whose items have a unique name, although their definition does not say so.
MERGE_KEYS = {"workerGroupSpecs": "groupName", "tasks": "name"}


def get(path: str) -> Schema:
    done = subprocess.run(["kubectl", "get", "--raw", path], check=True, stdout=subprocess.PIPE)
    document: Schema = json.loads(done.stdout)
    return document


def short_name(name: str) -> str:
    return name.rsplit(".", 1)[-1]


def types_in(document: str) -> dict[str, Schema]:
    schemas = get(f"/openapi/v3/{document}")["components"]["schemas"]
    return {short_name(name): each for name, each in schemas.items()}


def form_and_value(schema: Schema) -> tuple[str, Schema]:
    if "items" in schema:
        return "kList", schema["items"]
    if "additionalProperties" in schema:
        return "kMap", schema["additionalProperties"]
    return "kOne", schema


def type_of(schema: Schema) -> str:
    if reference := schema.get("allOf", [schema])[0].get("$ref"):
        return SCALARS.get(short_name(reference), short_name(reference))
    if schema.get("x-kubernetes-int-or-string"):
        return "quantity" if "pattern" in schema else "int-or-string"
    kind: str = schema.get("type", "any")
    return "any" if kind in ("object", "array") else kind


def merge_key(name: str, schema: Schema, custom: bool) -> str:
    if not custom:
        return str(schema.get("x-kubernetes-patch-merge-key", ""))
    keys = schema.get("x-kubernetes-list-map-keys", [])
    return str(keys[0]) if len(keys) == 1 else MERGE_KEYS.get(name, "")


def built_in_type(schema: Schema, built_in: dict[str, set[str]]) -> str | None:
    """The type that `schema` repeats. It may come from a later Kubernetes, with more fields."""
    fields = set(schema.get("properties", {}))
    if fields == {"metadata", "spec"}:
        return TEMPLATES.get(built_in_type(schema["properties"]["spec"], built_in) or "")
    if "apiVersion" in fields and "spec" in fields:
        return "any"  # A whole object of a kind that is only passed on.
    alike = [(len(known), name) for name, known in built_in.items()
             if len(known) >= 3 and known <= fields and 5 * len(known) >= 4 * len(fields)]
    return max(alike)[1] if alike else None


def singular(word: str) -> str:
    return re.sub("(?<=...)s$", "", re.sub("ies$", "y", word))


def name_inline_types(root: str, schema: Schema,
                      built_in: dict[str, set[str]]) -> dict[str, Schema]:
    """The types of a custom resource, changed to refer to each other and to the built-in ones."""
    types = {root: schema}
    pending = [root]
    names: dict[str, str] = {}
    for owner in pending:
        for name, field in sorted(types[owner]["properties"].items()):
            form, value = form_and_value(field)
            if "properties" not in value or name == "status":
                continue
            text = json.dumps(value, sort_keys=True)
            kind = names.get(text) or built_in_type(value, built_in)
            if name == "metadata":
                kind = "ObjectMeta"
            elif kind is None:
                word = name[0].upper() + (singular(name) if form == "kList" else name)[1:]
                kind = names[text] = owner + word if root + word in types else root + word
                types[kind] = dict(value)
                pending.append(kind)
            value["$ref"] = kind
    return types


def rows(types: dict[str, Schema], roots: list[str], custom: bool = False) -> Iterator[Row]:
    pending, seen = list(roots), set(roots)
    while pending:
        owner = pending.pop()
        for name, schema in types[owner]["properties"].items():
            form, value = form_and_value(schema)
            kind = type_of(value)
            if name == "status" and owner in roots:
                form, kind = "kOne", "any"
            yield owner, name, form, kind, merge_key(name, schema, custom)
            if kind in types and kind not in seen:
                seen.add(kind)
                pending.append(kind)


def build_table() -> set[Row]:
    table: set[Row] = set()
    for document, roots in ROOTS.items():
        table.update(rows(types_in(document), roots))
    built_in: dict[str, set[str]] = {}
    for owner, name, *_ in table:
        built_in.setdefault(owner, set()).add(name)
    for document, root in CUSTOM_ROOTS.items():
        types = name_inline_types(root, types_in(document)[OWN_NAMES.get(root, root)], built_in)
        table.update(rows(types, [root], custom=True))
    return table


def main() -> None:
    table = build_table()
    version = get("/version")
    print("// Generated by tools/generate_kubernetes_schema.py from the OpenAPI documents of")
    print(f"// Kubernetes {version['major']}.{version['minor']}, with the custom kinds installed.")
    print("// Do not edit. Owner, name, form, type and merge key, sorted by owner and name.")
    for owner, name, form, kind, key in sorted(table):
        last = f', "{key}"' if key else ""
        print(f'{{"{owner}", "{name}", {form}, "{kind}"{last}}},')


if __name__ == "__main__":
    main()
