"""How much one file may hold. Each limit is far above what an API server would accept."""

from kubeplatform.model.errors import PlatformError

MAX_BYTES = 64 * 1024 * 1024
MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000
CHARACTERS_PER_VALUE = 64
"""Against the alias limit, a long string counts as one more value for every so many characters."""

TOO_DEEP = f"values are nested more than {MAX_DEPTH} levels deep, which is the limit; flatten them"


def too_large(origin: str) -> PlatformError:
    return PlatformError(
        f"{origin}: larger than the limit of {MAX_BYTES >> 20} MiB; split it into several files"
    )
