"""The namespace that every integration test runs in."""

import json
import os
import socket

from rigs.machine import program
from rigs.network import only_loopback


def test_a_test_and_its_programs_see_only_loopback(sandbox):
    links = json.loads(sandbox.run(program("ip"), "-json", "link", "show", "up").ok().stdout)
    assert [link["ifname"] for link in links] == ["lo"]
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
        server.accept()[0].close()


def test_the_namespace_is_left_afterwards():
    before = os.readlink("/proc/thread-self/ns/net")
    with only_loopback():
        assert os.readlink("/proc/thread-self/ns/net") != before
    assert os.readlink("/proc/thread-self/ns/net") == before
