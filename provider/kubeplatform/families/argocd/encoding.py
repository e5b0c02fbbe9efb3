"""From a typed resource's arguments to the keys and text of a cluster or repository Secret."""

import json
from base64 import b64encode
from collections.abc import Mapping
from typing import Any


def secret_text(value: Any) -> Any:
    """A value of the wrong type is returned as it is, for the checks to report."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return ",".join(value)
    return value


def cluster_config_text(config: Mapping[str, Any]) -> str:
    """For a config in Argo CD's spelling. Certificates may be PEM text, or base64 already."""
    tls = config.get("tlsClientConfig")
    if isinstance(tls, dict):
        pems = {key: text for key, text in tls.items() if isinstance(text, str) and "-----BEGIN" in text}
        encoded = {key: b64encode(text.encode()).decode() for key, text in pems.items()}
        config = {**config, "tlsClientConfig": tls | encoded}
    return json.dumps(config, sort_keys=True, default=str)
