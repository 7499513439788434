"""The official clients of the Connect protocol, with their defaults."""

import json
import subprocess
from pathlib import Path

import pytest
from connectrpc.client import ConnectClientSync
from connectrpc.code import Code
from connectrpc.compat import google_protobuf_binary_codec, google_protobuf_json_codec
from connectrpc.errors import ConnectError
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from pyqwest import HTTPVersion, SyncClient, SyncHTTPTransport
from support import USER, solutions

from nqueens.v1 import nqueens_pb2 as api

ROOT = Path(__file__).parents[2]
SERVICE = "nqueens.v1.NQueensService"

NODE = """
import { readFileSync } from "node:fs";
import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";

const [baseUrl, httpVersion, token] = process.argv.slice(1);
const api = createFileRegistry(fromBinary(FileDescriptorSetSchema, readFileSync(0)));
const transport = createConnectTransport({ baseUrl, httpVersion });
const client = createClient(api.getService("nqueens.v1.NQueensService"), transport);
const user = { headers: { authorization: `Bearer ${token}` } };
const boards = async (n) => {
  const all = [];
  for await (const batch of client.streamSolutions({ n }, user)) all.push(...batch.boards);
  return all.map((board) => board.columns);
};
const failure = (call) => call.then(() => "none", (error) => Code[error.code]);
const blocked = Array(20000).fill({ row: 0, column: 0 });
const turns = new Set();
for (let turn = 0; turn < 100; turn++) {
  turns.add(await failure(client.count({ n: 8, constraints: turn % 2 ? { blocked } : {} })));
  turns.add((await client.count({ n: 8 }, user)).count);
}
const errors = [await failure(client.count({ n: 99 }, user)), await failure(boards(99))];
console.log(JSON.stringify({ turns: [...turns], boards: await boards(8), errors }));
process.exit();
"""


@pytest.fixture
def url(serve, tmp_path):
    (tmp_path / "tokens").write_text(USER)
    return f"http://{serve('--tokens=tokens').address}"


@pytest.mark.parametrize("version", ["1.1", "2"])
def test_connect_node(url, version):
    files = subprocess.check_output(["buf", "build", "--as-file-descriptor-set", "-o-"], cwd=ROOT)
    node = ["node", "--input-type=module", "-e", NODE, url, version, USER]
    seen = json.loads(subprocess.check_output(node, input=files, cwd=ROOT / "examples/node"))
    assert seen == {
        "turns": ["Unauthenticated", "92"],
        "boards": solutions(8),
        "errors": ["InvalidArgument"] * 2,
    }


@pytest.mark.parametrize("flags", [[], ["--http2-prior-knowledge"]])
def test_buf_curl(url, flags):
    def call(method, n):
        command = ["buf", "curl", f"--schema={ROOT}", *flags, f"-HAuthorization: Bearer {USER}"]
        command += ["-d", json.dumps({"n": n}), f"{url}/{SERVICE}/{method}"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    assert json.loads(call("Count", 8).stdout)["count"] == "92"
    assert call("StreamSolutions", 8).stdout.count('"columns"') == 92
    for method in ["Count", "StreamSolutions"]:
        error = json.loads(call(method, 99).stderr)
        assert error["code"] == "invalid_argument" and "INVALID_FIELD" in str(error["details"])


def test_buf_curl_gets_the_schema_by_reflection(url):
    command = ["buf", "curl", "--http2-prior-knowledge", f"-HAuthorization: Bearer {USER}"]
    answer = subprocess.check_output([*command, "-d", '{"n": 8}', f"{url}/{SERVICE}/Count"])
    assert json.loads(answer)["count"] == "92"
    item = '{"id": "a", "request": {"n": 6}}'
    answers = subprocess.check_output([*command, "-d", item * 2, f"{url}/{SERVICE}/BatchCount"])
    assert answers.count(b'"count": "4"') == 2


def test_every_proto_file_names_its_go_package():
    files = list((ROOT / "proto").rglob("*.proto"))
    assert files and all("option go_package" in file.read_text() for file in files)


@pytest.mark.parametrize("version", [HTTPVersion.HTTP1, HTTPVersion.HTTP2])
@pytest.mark.parametrize("codec", [google_protobuf_binary_codec, google_protobuf_json_codec])
def test_connectrpc(url, version, codec):
    def call(name, n, token=USER):
        request = getattr(api, f"{name}Request")
        response = getattr(api, f"{name}Response")
        execute = client.execute_server_stream
        kind = StreamType.SERVER_STREAM
        if name == "Count":
            execute = client.execute_unary
            kind = StreamType.UNARY
        method = MethodInfo(
            name=name,
            service_name=SERVICE,
            input=request,
            output=response,
            idempotency_level=IdempotencyLevel.UNKNOWN,
            stream_type=kind,
        )
        headers = {"authorization": f"Bearer {token}"}
        answer = execute(request=request(n=n), method=method, headers=headers)
        return answer if name == "Count" else [it.columns for b in answer for it in b.boards]

    http = SyncClient(SyncHTTPTransport(http_version=version))
    with ConnectClientSync(url, codec=codec(), http_client=http) as client:
        for _ in range(100):
            with pytest.raises(ConnectError) as refusal:
                call("Count", 8, token="wrong")
            assert (refusal.value.code, call("Count", 8).count) == (Code.UNAUTHENTICATED, "92")
        assert call("StreamSolutions", 9) == solutions(9)
        for name in ["Count", "StreamSolutions"]:
            with pytest.raises(ConnectError, match="n is 99") as failure:
                call(name, 99)
            assert failure.value.code == Code.INVALID_ARGUMENT
            assert b"INVALID_FIELD" in failure.value.details[0].message_bytes
