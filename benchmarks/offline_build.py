"""Record what a default build of one item connects to, where nothing can leave the machine.

It needs Linux, bubblewrap and strace, and the downloads of an earlier default build. Arguments go
on to `goldcall build`.
"""

import ipaddress
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from pathlib import Path

import psutil

from goldcall.runtime.quiet import SWITCHES

INSIDE = "--inside"
DNS_PORT = 53
CONTROL_NAME = "control.invalid"
TINY = "{items: 1, kinds: {single: 1}, limits: {hardening_rounds: 0, minutes: 4}}"
CALLS = "connect,sendto,sendmsg,sendmmsg,execve"
_ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\), [^}]*?(?:inet_addr\(|AF_INET6, )"([^"]+)"')
_LOCAL_SOCKET = re.compile(r'sun_path=@?"([^"]*)"')
# These would hide an attempt, or stop one that a user's build makes.
_HELPING = re.compile(r"(?i).*_proxy|.*_offline|.*_endpoint|.*_base_url|prefect_.*|hf_hub_.*")
_CONTROL = """
import contextlib, socket, sys
socket.create_connection(("127.0.0.1", int(sys.argv[1]))).close()
with contextlib.suppress(OSError):
    socket.getaddrinfo(sys.argv[2], 80)
"""


def attempts(trace):
    """Each address that a process tried to reach, whether or not it got through."""
    return Counter((host, int(port)) for port, host in _ADDRESS.findall(trace))


def is_loopback(host):
    address = ipaddress.ip_address(host)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def deny_names(resolver, asked):
    while True:
        query, client = resolver.recvfrom(4096)
        labels, place = [], 12
        while length := query[place]:
            labels.append(query[place + 1 : place + 1 + length].decode(errors="replace"))
            place += 1 + length
        asked.append(".".join(labels))
        no_such_name = b"\x81\x83\0\1" + bytes(6)
        resolver.sendto(query[:2] + no_such_name + query[12 : place + 5], client)


def traced(command, folder):
    log = folder / "trace"
    strace = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", f"trace={CALLS}", "-o", str(log)]
    env = {k: v for k, v in os.environ.items() if k not in SWITCHES and not _HELPING.fullmatch(k)}
    status = subprocess.run([*strace, *command], cwd=folder, env=env).returncode
    return status, log.read_text(errors="replace")


def measure(folder, arguments):
    if [name for name, link in psutil.net_if_stats().items() if link.isup] != ["lo"]:
        sys.exit("This is no network namespace with loopback alone.")
    asked = []
    resolver = socket.socket(type=socket.SOCK_DGRAM)
    resolver.bind(("127.0.0.1", DNS_PORT))
    threading.Thread(target=deny_names, args=(resolver, asked), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        own = listener.getsockname()
        # As a child of a shell, since the build's own children must be seen too.
        child = [sys.executable, "-c", _CONTROL, str(own[1]), CONTROL_NAME]
        seen = attempts(traced(["sh", "-c", '"$@"; true', "sh", *child], folder)[1])
    if not (seen[own] and seen["127.0.0.1", DNS_PORT] and CONTROL_NAME in asked):
        sys.exit(f"The recorder missed the control: it saw {dict(seen)} and {asked}.")
    print("Control: the recorder saw a child process connect to our listener and look a name up.")
    asked.clear()

    (folder / "goldcall.yaml").write_text(TINY)
    build = [sys.executable, "-m", "goldcall", "build", *arguments]
    status, trace = traced(build, folder)
    seen = attempts(trace)
    beyond = {place: n for place, n in seen.items() if not is_loopback(place[0])}
    lookups = sum(n for (_, port), n in seen.items() if port == DNS_PORT)
    programs = Counter(Path(path).name for path in re.findall(r'execve\("([^"]+)"', trace))
    released = (folder / "out" / "releases" / "latest").exists()
    print(f"The build exited with {status}, and wrote {'a' if released else 'no'} release.")
    print(f"Programs seen: {', '.join(sorted(programs))}")
    print(f"Local sockets: {', '.join(sorted(set(_LOCAL_SOCKET.findall(trace)))) or 'none'}")
    print(f"Look-ups of names: {lookups} {sorted(set(asked))}")
    print(
        f"Beyond loopback: {sum(beyond.values())} of {seen.total()} attempts, to {len(seen)} "
        f"addresses, against a limit of 0. {beyond or ''}"
    )
    return int(bool(beyond or lookups or not released))


def isolate(folder, arguments):
    """Names go to a resolver of ours, and to no daemon of the machine's."""
    command = ["bwrap", "--unshare-user", "--uid", "0", "--unshare-net", "--die-with-parent"]
    command += ["--cap-add", "CAP_NET_BIND_SERVICE", "--dev-bind", "/", "/", "--tmpfs", "/run"]
    files = {"resolv.conf": "nameserver 127.0.0.1\n", "nsswitch.conf": "hosts: files dns\n"}
    for name, text in files.items():
        (folder / name).write_text(text)
        command += ["--ro-bind", str(folder / name), os.path.realpath(f"/etc/{name}")]
    inside = [sys.executable, os.path.abspath(__file__), INSIDE, str(folder), *arguments]
    return subprocess.run([*command, *inside]).returncode


if __name__ == "__main__":
    if sys.argv[1:2] == [INSIDE]:
        sys.exit(measure(Path(sys.argv[2]), sys.argv[3:]))
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(isolate(Path(scratch), sys.argv[1:]))
