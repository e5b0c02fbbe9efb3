"""Runs every stand-in against the cluster of the kubeconfig given, until killed."""

import logging
import sys
from importlib import import_module

from kubeplatform.families import FAMILIES
from kubeplatform.kube import Connection, connect
from kubeplatform.sandbox.controllers.manager import Manager

logging.basicConfig(format="%(asctime)s %(message)s")
manager = Manager(connect(Connection(kubeconfig=sys.argv[1])))
for family in FAMILIES:
    for stand_in in import_module(f"{__package__}.{family}").STAND_INS:
        manager.add(stand_in)
manager.run()
