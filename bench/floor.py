"""A dynamic provider that only echoes its inputs: Pulumi's own cost.

It is copied beside the program, so that it is pickled by reference, as ours is.
"""

import gc
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pulumi.dynamic import ConfigureRequest, CreateResult, Resource, ResourceProvider


class Echo(ResourceProvider):
    serialize_as_secret_always = False

    def create(self, props: dict[str, Any]) -> CreateResult:
        return CreateResult(props["metadata"]["name"], props)


class Sleeper(Echo):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def configure(self, req: ConfigureRequest) -> None:
        # The host has four threads, and a floor must sleep in parallel.
        for found in gc.get_objects():
            if type(found) is ThreadPoolExecutor:
                found._max_workers = 1000

    def create(self, props: dict[str, Any]) -> CreateResult:
        time.sleep(self.seconds)
        return super().create(props)


class Floor(Resource):
    pass
