"""A real server, in a process of its own."""

import re
import subprocess
import sys
from contextlib import contextmanager

import httpx


@contextmanager
def served(database):
    """A client of a server on a free loopback port. The server is killed, with no warning."""
    command = [sys.executable, "-m", "memory_service", "serve", "--port", "0", "--db", database]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            with httpx.Client(base_url=f"{address}/v1", timeout=120, trust_env=False) as client:
                yield client
        finally:
            process.kill()
