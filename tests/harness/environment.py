"""Keeps tests on loopback, away from the machine's own settings, and Pulumi's runs cheap."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

_HERE = Path(__file__).parent
_STARTUP = _HERE / "startup"
_FOREIGN = ("AWS_", "KUBERNETES_", "PULUMI_")


def isolate():
    """For this process and all that it starts."""
    for name in [name for name in os.environ if name.startswith(_FOREIGN)]:
        del os.environ[name]
    os.environ.update(
        KUBECONFIG="/nonexistent/kubeconfig",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        AWS_EC2_METADATA_DISABLED="true",
        PULUMI_SKIP_UPDATE_CHECK="true",
        PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION="true",
        PATH=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    )
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # The sandbox takes the first `pulumi` on PATH, with the language host that lies beside it.
    if chosen := os.environ.get("KUBEPLATFORM_TEST_PULUMI"):
        assert shutil.which(chosen), f"KUBEPLATFORM_TEST_PULUMI is {chosen}, which is not a program"
        os.environ["PATH"] = os.pathsep.join([str(Path(chosen).absolute().parent), os.environ["PATH"]])


@contextmanager
def warm_interpreter():
    """The variables that send a run's Python processes to `warm.py`. `KUBEPLATFORM_TEST_COLD` opts out."""
    if os.environ.get("KUBEPLATFORM_TEST_COLD"):
        yield {}
        return
    # A socket's path is limited to about a hundred bytes, which pytest's own folders can exceed.
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder}/warm")
        listener.listen(64)
        command = [sys.executable, "-u", _HERE / "warm.py", str(listener.fileno())]
        with subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]):
            listener.close()
            yield {"KUBEPLATFORM_TEST_WARM": f"{sys.prefix}\n{_STARTUP}\n{address}"}


def pulumi_variables(directory):
    """What every stack's runs get, besides the way to a sandbox."""
    return {
        "PYTHONPATH": str(_STARTUP),
        "PULUMI_HOME": str(directory / "home"),
        "PULUMI_DEBUG_COMMANDS": "true",  # For --event-log.
        "PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS": "true",
        "GOGC": "400",
    }
