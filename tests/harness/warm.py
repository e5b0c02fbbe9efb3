"""An interpreter that has done its imports, and forks for each program and provider host.

Imports are over half the cost of a small Pulumi run, and the tests make hundreds. The CLI, the language
host and all the code that runs are still the real ones. `pulumi_kubeplatform` is never loaded ahead.
"""

import gc
import marshal
import os
import runpy
import select
import signal
import socket
import sys
import threading
import traceback
from importlib import import_module
from pathlib import Path

_AHEAD = ["pulumi.dynamic", "kubeplatform.dynamic.objects", "kubeplatform.kube.transport"]


def serve(listener):
    for name in _AHEAD:
        import_module(name)
    list(import_module("kubeplatform.families").all_kinds())
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # Standard input closes when the test session ends, however it ends.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        link, _ = listener.accept()
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            listener.close()
            try:
                link.sendall(bytes([_become(link)]))
            finally:
                os._exit(0)
        link.close()


def _become(link):
    """Do what the process at the other end of `link` was started for. Returns the exit status."""
    for number, descriptor in enumerate(socket.recv_fds(link, 1, 3)[1]):
        os.dup2(descriptor, number)
        os.close(descriptor)
    words, variables, directory = marshal.load(link.makefile("rb"))
    os.environ.clear()
    os.environ.update(variables)
    os.chdir(directory)
    # Whoever kills that process means to kill this one.
    threading.Thread(target=lambda: (link.recv(1), os._exit(1)), daemon=True).start()
    try:
        if words[0] == "-m":
            sys.argv, sys.path[0] = words[1:], directory
            runpy.run_module(words[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv, sys.path[0] = words, str(Path(words[0]).resolve().parent)
            runpy.run_path(words[0], run_name="__main__")
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
