"""Queries and inserts a second over HTTP, beside `chroma run`."""

import base64
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import numpy as np

from benchmarks import banks, damage
from benchmarks.measuring import side_by_side, table
from benchmarks.recall import SEED, damaged
from benchmarks.server import served
from memory_service.arrays import to_npy

BATCH, SINGLES, ROUNDS = 500, 200, 3


def post(connection, path, body):
    kind = "application/json" if body.startswith(b"{") else "application/x-npy"
    connection.request("POST", path, body, {"content-type": kind})
    response = connection.getresponse()
    answer = response.read()
    assert response.status < 300, answer
    return answer


class Ours:
    """Like `Chroma`, it gives the path and the body of a request, in its most compact form."""

    def __init__(self, port, kind):
        self.connection = HTTPConnection("127.0.0.1", port)
        post(self.connection, "/v1/banks", json.dumps({"name": "bank", "kind": kind}).encode())

    def insert(self, items, ids):
        return f"/v1/banks/bank/patterns?{urlencode({'id': ids}, doseq=True)}", to_npy(items)

    def query(self, cues):
        if len(cues) == 1:
            return "/v1/banks/bank/recall", to_npy(cues[0])
        return "/v1/banks/bank/recall/batch", to_npy(cues)


class Chroma:
    def __init__(self, port):
        self.connection = HTTPConnection("127.0.0.1", port)
        path = "/api/v2/tenants/default_tenant/databases/default_database/collections"
        made = json.loads(post(self.connection, path, b'{"name": "bank"}'))
        self._path = f"{path}/{made['id']}"

    def insert(self, items, ids):
        rows = [base64.b64encode(item.astype("<f4").tobytes()).decode() for item in items]
        return f"{self._path}/add", json.dumps({"ids": ids, "embeddings": rows}).encode()

    def query(self, cues):
        rows = cues.reshape(len(cues), -1).round(5).tolist()
        asked = {"query_embeddings": rows, "n_results": 5, "include": ["metadatas", "distances"]}
        return f"{self._path}/query", json.dumps(asked).encode()


@contextmanager
def chroma_run(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = Path(sys.executable).with_name("chroma")
    command = [program, "run", "--path", folder, "--host", "127.0.0.1", "--port", str(port)]
    environment = {**os.environ, "ANONYMIZED_TELEMETRY": "False"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), closing(socket.create_connection(("127.0.0.1", port))):
                    break
                time.sleep(0.1)
            yield port
        finally:
            process.kill()


def sending(server, rounds):
    """A call that sends the next round of ready-made requests, on one new connection."""
    waiting = iter(rounds)

    def send():
        with closing(server.connection):
            for request in next(waiting):
                post(server.connection, *request)

    return send


def measure(title, collection, way):
    patterns, rng, numbers = collection.patterns, np.random.default_rng(SEED), count()
    sources = patterns[rng.integers(len(patterns), size=BATCH)]
    cues = np.array(damaged(collection, sources, way, rng))

    def inserts(server, items, size):
        parts = (items[start : start + size] for start in range(0, len(items), size))
        return [server.insert(part, [str(next(numbers)) for _ in part]) for part in parts]

    quarters = np.array_split(patterns, ROUNDS + 1)
    singles = np.array_split(collection.strangers[:400], ROUNDS + 1)
    jobs = {
        ("inserts, in batches", len(quarters[0])): lambda s, n: inserts(s, quarters[n], BATCH),
        ("queries, singly", SINGLES): lambda s, n: [s.query(cue[None]) for cue in cues[:SINGLES]],
        ("queries, in batches", BATCH): lambda s, n: [s.query(cues)],
        ("inserts, singly", len(singles[0])): lambda s, n: inserts(s, singles[n], 1),
    }
    with (
        TemporaryDirectory() as folder,
        served(f"{folder}/memory.db") as client,
        chroma_run(f"{folder}/chroma") as port,
    ):
        servers = Ours(client.base_url.port, collection.kind), Chroma(port)
        for (job, items), requests in jobs.items():
            calls = (sending(s, [requests(s, n) for n in range(ROUNDS + 1)]) for s in servers)
            own, peer = side_by_side(*calls, rounds=ROUNDS)
            yield title, job, f"{items / own:,.0f}", f"{items / peer:,.0f}", f"{peer / own:.1f}x"


def main():
    sets = [("digits", banks.digits, damage.noise(10, 25))]
    sets += [("vectors", banks.vectors, damage.jitter(0.1, 0.1))]
    rows = (row for title, load, way in sets for row in measure(title, load(SEED), way))
    table(["bank", "a second", "memory-service", "Chroma", "ratio"], rows)
