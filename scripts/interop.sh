#!/usr/bin/env bash
# Installs a current Pulumi CLI and the Kubernetes plugin as Go tools, then runs the tests that
# drive the CLI on them. Arguments go to pytest. `make interop` runs this.
set -euo pipefail

pulumi_version=v3.277.0
kubernetes_version=v4.0.0-20260115033456-f47bc2d6f199
home="${XDG_CACHE_HOME:-$HOME/.cache}/kubeplatform/interop/$pulumi_version"
export GOBIN="$home/bin" CGO_ENABLED=0

if ! command -v go >/dev/null; then
    echo "error: make interop builds Pulumi with Go, which is not on PATH; install Go and try again" >&2
    exit 1
fi

# go_tool NAME PACKAGE VERSION [BUILD FLAGS...]. The outcome is kept, whichever it is.
go_tool() {
    local name=$1 package=$2 version=$3 module="$home/$1"
    shift 3
    if [ ! -e "$module/tried" ]; then
        echo "Installing $name $version. The first time, this can take ten minutes."
        rm -rf "$module" && mkdir -p "$module"
        (cd "$module" && go mod init tools && go get -tool "$package@$version" && go install "$@" "$package") \
            >"$module/log" 2>&1 && touch "$module/built"
        touch "$module/tried"
    fi
    [ -e "$module/built" ] && return
    echo "$name $version did not build (remove $module to try again):"
    tail -n 2 "$module/log" | sed 's/^/    /'
    return 1
}

stamp="-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=$pulumi_version"
go_tool pulumi github.com/pulumi/pulumi/pkg/v3/cmd/pulumi "$pulumi_version" -ldflags "$stamp"

# The Python SDK's two launchers are scripts, and come with the CLI's own dependency.
sdk=$(cd "$home/pulumi" && go list -m -f '{{.Dir}}' github.com/pulumi/pulumi/sdk/v3)
rm -f "$GOBIN"/pulumi-{language-python-exec,resource-pulumi-python}
install "$sdk/python/dist/pulumi-resource-pulumi-python" "$GOBIN"
if go_tool pulumi-language-python github.com/pulumi/pulumi/sdk/python/cmd/pulumi-language-python/v3 \
    "$pulumi_version" -ldflags "$stamp"; then
    install "$sdk/python/cmd/pulumi-language-python-exec" "$GOBIN"
    language_host=$pulumi_version
else
    python scripts/programs.py --link "$home/sandbox"
    ln -sf "$(dirname "$(realpath "$home/sandbox/pulumi")")"/pulumi-language-python{,-exec} "$GOBIN"
    language_host="$(PULUMI_SKIP_UPDATE_CHECK=true "$home/sandbox/pulumi" version), the sandbox's"
fi

plugin="$kubernetes_version"
go_tool pulumi-resource-kubernetes \
    github.com/pulumi/pulumi-kubernetes/provider/v4/cmd/pulumi-resource-kubernetes "$kubernetes_version" ||
    plugin="not built, so pulumi-kubernetes stays tested with mocks only"

echo "Pulumi CLI: $pulumi_version. Python language host: $language_host. Kubernetes plugin: $plugin."
echo "To measure on these: PATH=\"$GOBIN:\$PATH\" make bench"
KUBEPLATFORM_TEST_PULUMI="$GOBIN/pulumi" exec pytest -m pulumi "$@"
