"""Takes the root Pulumi project through its life, on a sandbox of its own. `make demo` runs this."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from kubeplatform.model.errors import PlatformError
from kubeplatform.sandbox.access import Access
from kubeplatform.sandbox.runtime import Sandbox

ROOT = Path(__file__).resolve().parents[1]
APPLICATIONS = (
    "kubectl get applications --namespace argocd --output "
    "custom-columns=NAME:.metadata.name,REVISION:.spec.source.targetRevision,HEALTH:.status.health.status"
)


def say(text: str) -> None:
    print(f"\n\033[1m==> {text}\033[0m" if sys.stdout.isatty() else f"\n==> {text}", flush=True)


def tour(sandbox: Access) -> None:
    env = {
        **os.environ,
        **sandbox.env,
        "KUBECACHEDIR": str(sandbox.directory / "kubectl-cache"),
        "PULUMI_HOME": str(sandbox.directory / "pulumi"),
        "PULUMI_PYTHON_CMD": sys.executable,
        # Pulumi would fetch the plugin of each installed SDK, used or not.
        "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
    }

    def run(command: str, *, refused: bool = False) -> None:
        print(f"$ {command}", flush=True)
        if bool(subprocess.call(shlex.split(command), cwd=ROOT, env=env)) != refused:
            raise PlatformError(f"`{command}` {'should have failed' if refused else 'failed'}")

    run("pulumi stack init sandbox-demo")
    say("1. Preview examples/platform. Nothing is written")
    run("pulumi preview")
    say("2. Deploy it. Each resource waits until it is ready")
    run("pulumi up --yes --skip-preview")
    run(APPLICATIONS)
    say("3. Change it: release a new version of the cart")
    run("pulumi up --yes --skip-preview --diff --config cartRevision=v1.1.0")
    run(APPLICATIONS)
    say("4. Make a mistake that the API server would accept: a repository that the project forbids")
    run("pulumi preview --config cartRepository=https://git.example.com/billing/cart", refused=True)
    say("5. The preview refused it, as it should. Now destroy everything")
    run("pulumi destroy --yes --skip-preview")


def main() -> None:
    settings = ROOT / "Pulumi.sandbox-demo.yaml"
    settings.unlink(missing_ok=True)
    say("Starting the sandbox: a real API server, with stand-ins for the operators")
    try:
        with Sandbox() as sandbox:
            tour(sandbox.access)
    finally:
        settings.unlink(missing_ok=True)
    say("Done, and the sandbox is gone. To try things by hand:")
    print("source .venv/bin/activate")
    print("kubeplatform sandbox start")
    print('eval "$(kubeplatform sandbox env)" && pulumi stack init sandbox && pulumi up')
    print("kubeplatform sandbox stop")


try:
    main()
except PlatformError as error:
    sys.exit(f"error: {error}")
except KeyboardInterrupt:
    sys.exit(130)
