"""Mistakes in a CcRuntime. Its CRD has no webhook, so the API server accepts them all."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kubeplatform.families.coco.operator import (
    API_VERSION,
    CONFIG,
    DONE_LABELS,
    START_UNINSTALL_LABEL,
    class_names,
    config,
    format_labels,
    has_labels,
    name_some,
    selector_of,
    untolerated_taints,
)
from kubeplatform.model.findings import Problem, Rule
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Check, Subject
from kubeplatform.model.ref import Ref, describe
from kubeplatform.model.values import UNKNOWN, Path, dig, known_items

SECOND_RUNTIME = Rule("coco-second-runtime", "error", "A cluster can run only one CcRuntime.")
NO_PAYLOAD = Rule("coco-no-payload", "error", "Without a payload image, nothing is installed.")
EVERY_NODE = Rule("coco-selects-every-node", "error", "A selector without `matchLabels` selects every node.")
NO_NODE = Rule("coco-selects-no-node", "warning", "No node matches the selector.")
TAINT = Rule("coco-untolerated-taint", "warning", "A selected node has a taint that is not tolerated.")
DONE_LABEL = Rule("coco-done-label", "error", "A done label is missing, repeated or has the wrong value.")
FOREIGN_DONE_LABEL = Rule(
    "coco-foreign-done-label", "warning", "A done label is not the one that the runtime's payload sets."
)
DEFAULT_CLASS = Rule(
    "coco-default-class", "warning", "The default runtime class is ignored, or is not being installed."
)
GENERATED_VARIABLE = Rule(
    "coco-generated-variable", "warning", "An environment variable overrides one that the operator sets."
)
IGNORED_FIELD = Rule("coco-ignored-field", "warning", "The operator accepts this field and never uses it.")
NO_COMMAND = Rule("coco-no-command", "warning", "A command of the payload is missing; none has a default.")
UNKNOWN_VOLUME = Rule("coco-unknown-volume", "error", "A mount names a volume that its pod does not have.")
NO_POST_UNINSTALL = Rule(
    "coco-no-post-uninstall", "warning", "Without a post-uninstall hook, a deletion spoils the next install."
)

_SELECTOR: Path = ("spec", "ccNodeSelector")
_IGNORED: dict[Path, str] = {
    (*_SELECTOR, "matchExpressions"): "label the nodes, and select them with matchLabels",
    (*CONFIG, "imagePullSecret"): "give the secret to the operator's service account",
    (*CONFIG, "osNativeRepo"): "remove it",
    (*CONFIG, "runtimeImage"): "build it into the payload image",
    (*CONFIG, "guestKernelImage"): "build it into the payload image",
    (*CONFIG, "guestInitrdImage"): "build it into the payload image",
    (*CONFIG, "preInstall", "cmd"): "build it into the hook's image",
    (*CONFIG, "postUninstall", "cmd"): "build it into the hook's image",
}
_GENERATED_FROM = {
    "NODE_NAME": "the pod's node",
    "DEBUG": "debug",
    "DEFAULT_SHIM": "defaultRuntimeClassName",
    "CREATE_DEFAULT_RUNTIMECLASS": "defaultRuntimeClassName",
    "CREATE_RUNTIMECLASSES": "runtimeClasses",
    "SHIMS": "runtimeClasses",
    "SNAPSHOTTER_HANDLER_MAPPING": "runtimeClasses",
    "PULL_TYPE_MAPPING": "runtimeClasses",
}


def _only_one(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    why = "the operator's DaemonSets have fixed names, so a second CcRuntime installs nothing"
    declared = inventory.declared(API_VERSION, "CcRuntime")
    if declared and declared[0] is not subject:
        yield SECOND_RUNTIME.at(
            (), f"{describe(declared[0].manifest)} is declared too, and {why}. Put all the classes in one"
        )
        return
    for live in inventory.live(API_VERSION, "CcRuntime"):
        if Ref.of(live).name != dig(subject.manifest, "metadata", "name"):
            yield SECOND_RUNTIME.at(
                (),
                f"the cluster already has {describe(live)}, and {why}. "
                "Take that name, with adopt=True if need be, or delete it in an update of its own",
            )


def _payload(subject: Subject, _: Inventory) -> Iterator[Problem]:
    if not config(subject.manifest, "payloadImage"):
        yield NO_PAYLOAD.at(
            (*CONFIG, "payloadImage"), "the operator would retry for ever and report nothing. Name an image"
        )


def _selector(subject: Subject, _: Inventory) -> Iterator[Problem]:
    if not selector_of(subject.manifest):
        yield EVERY_NODE.at(
            _SELECTOR,
            "the operator reads only matchLabels, so this installs on every node, the control plane "
            "included. Give matchLabels",
        )


def _nodes(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    selector = selector_of(subject.manifest)
    live = inventory.live("v1", "Node")
    declared = [node.manifest for node in inventory.declared("v1", "Node")]
    nodes = [node for node in (*live, *declared) if has_labels(node, selector)]
    if not nodes:
        yield NO_NODE.at(
            _SELECTOR,
            f"no node matches {format_labels(selector) or 'it'}, so the install cannot finish. "
            "Label the nodes, unless they are yet to join",
        )
    tainted: dict[str, set[str]] = defaultdict(set)
    for node in nodes:
        for taint in untolerated_taints(node, subject.manifest):
            tainted[taint].add(f"{dig(node, 'metadata', 'name')}")
    for taint, names in tainted.items():
        yield TAINT.at(
            ("spec", "ccTolerations"),
            f"the taint {taint} keeps the installer off {name_some(sorted(names))}, so the install cannot "
            "finish. Tolerate it, or select other nodes",
        )


def _done_label(field: str, value: str, otherwise: str) -> Check:
    def check(subject: Subject, _: Inventory) -> Iterator[Problem]:
        if subject.manifest.get("spec") is None:
            return
        labels = config(subject.manifest, field) or {}
        runtime_name = dig(subject.manifest, "spec", "runtimeName")
        usual = DONE_LABELS["kata" if runtime_name is UNKNOWN else runtime_name]
        if list(labels.values()) != [value]:
            yield DONE_LABEL.at(
                (*CONFIG, field),
                f'it needs exactly one entry, valued "{value}", or {otherwise}. '
                f'Write {{"{usual}": "{value}"}}',
            )
        elif DONE_LABELS[runtime_name] not in labels:
            yield FOREIGN_DONE_LABEL.at(
                (*CONFIG, field),
                f"the {runtime_name} payload sets {usual}, so the operator would wait for ever. "
                "Use that label, unless your payload sets this one",
            )

    return check


def _default_class(subject: Subject, _: Inventory) -> Iterator[Problem]:
    path = (*CONFIG, "defaultRuntimeClassName")
    name = dig(subject.manifest, *path)
    if name and not name.startswith("kata-"):
        yield DEFAULT_CLASS.at(path, 'the operator ignores a name that does not start with "kata-". Use one')
    elif name and name not in class_names(subject.manifest):
        yield DEFAULT_CLASS.at(path, f"{name} is not being installed. Add it to runtimeClasses")


def _variables(subject: Subject, _: Inventory) -> Iterator[Problem]:
    for index, variable in known_items(config(subject.manifest, "environmentVariables")):
        name, source = variable["name"], dig(variable, "valueFrom", "fieldRef", "fieldPath")
        if name is UNKNOWN or name not in _GENERATED_FROM or (name, source) == ("NODE_NAME", "spec.nodeName"):
            continue
        yield GENERATED_VARIABLE.at(
            (*CONFIG, "environmentVariables", index, "name"),
            f"this overrides the {name} that the operator derives from {_GENERATED_FROM[name]}. Remove it",
        )


def _ignored_fields(subject: Subject, _: Inventory) -> Iterator[Problem]:
    for path, advice in _IGNORED.items():
        value = dig(subject.manifest, *path)
        if value is not UNKNOWN and value:
            yield IGNORED_FIELD.at(path, f"the operator never reads this; {advice}")
    if config(subject.manifest, "installType") == "osnative":
        yield IGNORED_FIELD.at(
            (*CONFIG, "installType"), 'the operator installs the payload image regardless; write "bundle"'
        )


def _commands(subject: Subject, _: Inventory) -> Iterator[Problem]:
    for field in ("installCmd", "uninstallCmd", "cleanupCmd"):
        command = config(subject.manifest, field)
        if command is not UNKNOWN and not command:
            yield NO_COMMAND.at(
                (*CONFIG, field),
                "the operator has no default for it. Give the payload's, or use coco.ConfidentialRuntime",
            )


def _mounts(pod: Path, volumes: str, mounts: str) -> Check:
    def check(subject: Subject, _: Inventory) -> Iterator[Problem]:
        names = [volume["name"] for volume in dig(subject.manifest, *pod, volumes) or ()]
        for index, mount in known_items(dig(subject.manifest, *pod, mounts)):
            if mount["name"] is not UNKNOWN and mount["name"] not in names:
                yield UNKNOWN_VOLUME.at(
                    (*pod, mounts, index, "name"),
                    f"no volume is named {mount['name']}, so the DaemonSet would be refused. "
                    f"Add it to {volumes}",
                )

    return check


def _post_uninstall(subject: Subject, _: Inventory) -> Iterator[Problem]:
    if not config(subject.manifest, "postUninstall", "image"):
        yield NO_POST_UNINSTALL.at(
            (*CONFIG, "postUninstall", "image"),
            f"without it, a deletion leaves {START_UNINSTALL_LABEL} on the nodes, which uninstalls the next "
            "runtime too. Name an image, or remove that label after each deletion",
        )


CHECKS: Sequence[Check] = (
    _only_one,
    _payload,
    _selector,
    _nodes,
    _done_label("installDoneLabel", "true", "the install or a later deletion never finishes"),
    _done_label("uninstallDoneLabel", "cleanup", "a deletion skips the uninstall, hangs or leaves labels"),
    _default_class,
    _variables,
    _ignored_fields,
    _commands,
    _mounts(CONFIG, "installerVolumes", "installerVolumeMounts"),
    _mounts((*CONFIG, "preInstall"), "volumes", "volumeMounts"),
    _mounts((*CONFIG, "postUninstall"), "volumes", "volumeMounts"),
    _post_uninstall,
)
