"""Keeps tests on loopback, away from the machine's own settings, and Pulumi's runs cheap."""

import os
import shutil
import sys
from pathlib import Path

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


def pulumi_variables(directory):
    """What every stack's runs get, besides the way to a sandbox."""
    # Before each run the language host starts `pip list` to look for plugins to download, which takes
    # longer than a small program does. Tests download none, so this pip lists nothing.
    pip = directory / "no-plugins" / "pip"
    pip.mkdir(parents=True)
    (pip / "__init__.py").touch()
    (pip / "__main__.py").write_text('print("[]")\n')
    return {
        "PYTHONPATH": str(pip.parent),
        "PULUMI_HOME": str(directory / "home"),
        "PULUMI_DEBUG_COMMANDS": "true",  # For --event-log.
        "PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS": "true",
        "GOGC": "400",
    }
