"""A dropped connection, through a real sshd on loopback with throw-away keys."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import psutil
import pytest
from support import TUIEXP, wait_for
from terminal import GATED, Terminal, has_ended, needs_tmux, open_gate

from tuiexp.store.folder import find_runs

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
pytestmark = [
    pytest.mark.slow,
    needs_tmux,
    pytest.mark.skipif(not (SSHD and shutil.which("ssh")), reason="OpenSSH is not installed"),
]


@pytest.fixture
def server(tmp_path):
    """The server's process, and the command that reaches it and no other host."""
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    Path("sshd.conf").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nPidFile none\n"
        f"AuthorizedKeysFile {tmp_path}/user.pub\nAuthenticationMethods publickey\n"
        "StrictModes no\nDisableForwarding yes\n"
    )
    Path("known").write_text(f"[127.0.0.1]:{port} {Path('host.pub').read_text()}")
    options = (f"UserKnownHostsFile={tmp_path}/known", "IdentityAgent=none", "BatchMode=yes")
    client = ["ssh", "-t", "-F", "none", "-i", "user", *(f"-o{option}" for option in options)]
    log = tmp_path / "sshd.log"
    log.touch()
    with subprocess.Popen([SSHD, "-D", "-f", tmp_path / "sshd.conf", "-E", log]) as sshd:
        try:
            wait_for(lambda: "listening" in log.read_text() or sshd.poll() is not None)
            if "Missing privilege separation directory" in log.read_text():
                pytest.skip("sshd needs /run/sshd when root starts it")
            assert sshd.poll() is None, log.read_text()
            yield psutil.Process(sshd.pid), [*client, "-p", port, "127.0.0.1"]
        finally:
            open_gate()
            sshd.terminate()


def remotely(*arguments):
    places = [f"{name}={os.environ[name]}" for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME")]
    return f"cd {shlex.quote(os.getcwd())} && {shlex.join(['env', *places, *TUIEXP, *arguments])}"


def test_a_run_goes_on_when_the_client_is_killed(server):
    sshd, client = server
    Path("gated.toml").write_text(GATED)
    with Terminal(remotely("gated.toml"), command=client) as terminal:
        terminal.wait("2 points, 6 trials")
        session = [p.pid for p in sshd.children(recursive=True) if "gated.toml" in p.cmdline()]
        terminal.press("r")
        terminal.wait("RUNNING")
        os.kill(terminal.pid, signal.SIGKILL)
        assert session
        wait_for(lambda: all(map(has_ended, session)))
    (run,) = find_runs()
    with Terminal(remotely(), command=client) as terminal:
        terminal.wait(run.name, "running")
        terminal.press("Enter")
        terminal.wait("RUNNING", run.name)
        open_gate()
        terminal.wait("FINISHED", "6 trials")
        terminal.press("q")
        assert terminal.exit_status() == 0
    wait_for(lambda: all(has_ended(child.pid) for child in sshd.children(recursive=True)))
