from collections.abc import Iterator
from contextlib import contextmanager

import pulumi

from kubeplatform.model.errors import PlatformError


@contextmanager
def without_traceback() -> Iterator[None]:
    try:
        yield
    except PlatformError as error:
        raise pulumi.RunError(str(error)) from error
