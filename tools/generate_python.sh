#!/bin/bash
# Writes the Python messages, stubs and their types for proto/ into FOLDER/jobglot/v1.
# usage: tools/generate_python.sh FOLDER
set -euo pipefail
out=$(realpath "$1")
cd "$(dirname "$0")/../proto"

mkdir -p "$out/jobglot/v1"
rm -f "$out"/jobglot/v1/*_pb2*.py "$out"/jobglot/v1/*_pb2*.pyi
protoc --python_out="$out" --mypy_out=quiet:"$out" jobglot/v1/*.proto
mapfile -t services < <(grep -l '^service ' jobglot/v1/*.proto)
protoc --plugin=protoc-gen-grpc_python="$(command -v grpc_python_plugin)" \
  --grpc_python_out="$out" --mypy_grpc_out=quiet:"$out" "${services[@]}"
