// A client of the nqueens server. ../README.md says how to run it.

import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

/**
 * `npm run check` generates these types. The client runs without them.
 * @import { ProtoGrpcType } from "./generated/nqueens.js"
 * @import { CountRequest } from "./generated/nqueens/v1/CountRequest.js"
 * @import { NQueensServiceClient as Client } from "./generated/nqueens/v1/NQueensService.js"
 */

const MAX_RETRIES = 10;

const definitions = protoLoader.loadSync(["nqueens/v1/nqueens.proto", "rpc_status.proto"], {
  includeDirs: ["../../proto", "."].map((path) => fileURLToPath(new URL(path, import.meta.url))),
  longs: String,
  defaults: true,
  oneofs: true,
});
const { nqueens } = /** @type {ProtoGrpcType} */ (
  /** @type {unknown} */ (grpc.loadPackageDefinition(definitions))
);

/**
 * Counts are strings on the wire, since they outgrow a Number.
 * @param {Client} client
 * @param {number} n
 * @returns {Promise<bigint>}
 */
function count(client, n) {
  return new Promise((resolve, reject) => {
    client.count({ n }, (error, reply) => (reply ? resolve(BigInt(reply.count)) : reject(error)));
  });
}

/**
 * Yields every board once, even if the connection drops or the server restarts.
 * @param {Client} client
 * @param {number} n
 * @returns {AsyncGenerator<number[]>}
 */
async function* solutions(client, n) {
  let resumeToken = "";
  for (let retries = 1; ; retries++) {
    try {
      for await (const batch of client.streamSolutions({ n, resumeToken })) {
        for (const board of batch.boards) yield board.columns;
        resumeToken = batch.resumeToken;
        retries = 1;
      }
      return;
    } catch (error) {
      const { code } = /** @type {grpc.ServiceError} */ (error);
      if (code !== grpc.status.UNAVAILABLE || retries > MAX_RETRIES) throw error;
      console.error("connection lost; resuming");
      await sleep(100 * 2 ** retries);
    }
  }
}

/**
 * Answers come as they finish, so each carries the id of its problem.
 * @param {Client} client
 * @param {Record<string, CountRequest>} problems
 * @returns {Promise<Map<string, string>>}
 */
async function countAll(client, problems) {
  const call = client.batchCount();
  for (const [id, request] of Object.entries(problems)) call.write({ id, request });
  call.end();
  const answers = new Map();
  for await (const { id, response, error } of call) answers.set(id, response?.count ?? error.reason);
  return answers;
}

/**
 * @param {string} name The message's type in rpc_status.proto.
 * @param {Buffer} bytes
 * @returns {any}
 */
function decode(name, bytes) {
  const type = /** @type {protoLoader.MessageTypeDefinition<object, object>} */ (definitions[name]);
  return type.deserialize(bytes);
}

/**
 * The reason is stable, so programs should test it rather than the message.
 * @param {grpc.ServiceError} error
 * @returns {string}
 */
function explain(error) {
  const [status] = error.metadata.get("grpc-status-details-bin");
  if (!Buffer.isBuffer(status)) throw error;
  let reason = "";
  const fields = [];
  for (const { typeUrl, value } of decode("google.rpc.Status", status).details) {
    const name = typeUrl.split("/").pop();
    if (name === "google.rpc.ErrorInfo") reason = decode(name, value).reason;
    if (name === "google.rpc.BadRequest") fields.push(...decode(name, value).fieldViolations);
  }
  return `${reason} in ${fields.map(({ field }) => field).join(" ")}`;
}

const address = process.argv[2] ?? "127.0.0.1:50051";
const client = new nqueens.v1.NQueensService(address, grpc.credentials.createInsecure());
console.log(`count: ${await count(client, 12)}`);

let boards = 0;
for await (const columns of solutions(client, 14)) {
  if (boards++ === 0) console.log(`first board: ${columns.join(" ")}`);
}
console.log(`boards: ${boards}`);

const answers = await countAll(client, {
  classic: { n: 8 },
  corner: { n: 8, constraints: { queens: [{ row: 0, column: 0 }] } },
  negative: { n: -1 },
});
for (const [name, answer] of [...answers].sort()) console.log(`batch ${name}: ${answer}`);

await count(client, 99).catch((error) => console.log(`error: ${explain(error)}`));
client.close();
