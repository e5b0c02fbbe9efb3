"""Hands a Pulumi program or provider host to the warm interpreter, and stands in for its process."""

import marshal
import os
import signal
import socket
import sys


def _hand_over(address):
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with socket.socket(socket.AF_UNIX) as link:
        link.connect(address)
        socket.send_fds(link, [b"."], [0, 1, 2])
        words = [word for word in sys.orig_argv[1:] if word != "-u"]
        link.sendall(marshal.dumps((words, dict(os.environ), os.getcwd())))  # noqa: PTH109
        status = link.recv(1)
    os._exit(status[0] if status else 1)


# A test that brings its own interpreter or import path means to use them.
_prefix, _path, _address = os.environ.get("KUBEPLATFORM_TEST_WARM", "\n\n").split("\n")
if (_prefix, _path) == (sys.prefix, os.environ.get("PYTHONPATH")) and any(
    word.endswith(("pulumi.dynamic", "pulumi-language-python-exec")) for word in sys.orig_argv
):
    _hand_over(_address)
