"""The generated stubs are up to date."""

import importlib
import subprocess
import sys
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

PROTO = Path(__file__).parents[2] / "proto"


def without_json_names(messages):
    for message in messages:
        without_json_names(message.nested_type)
        for field in message.field:
            field.ClearField("json_name")


def test_the_stubs_are_those_of_the_proto_files():
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTO}", "--descriptor_set_out=set"]
    subprocess.run([*protoc, *PROTO.glob("nqueens/v1/*.proto")], check=True)
    files = FileDescriptorSet.FromString(Path("set").read_bytes()).file
    assert files
    for file in files:
        without_json_names(file.message_type)
        module = importlib.import_module(f"nqueens.v1.{Path(file.name).stem}_pb2")
        generated = FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)
        assert generated == file, "run scripts/generate-stubs"
