"""The messages of the function and render protocols, defined from their field numbers.

They live in a descriptor pool of their own, so they cannot clash with the function SDK's
definitions of the same names, and they work with whichever protobuf release Pulumi needs.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from google.protobuf import (
    descriptor_pb2,
    descriptor_pool,
    duration_pb2,
    message_factory,
    struct_pb2,
    timestamp_pb2,
)

from kubeplatform.model.values import Manifest

_Proto = descriptor_pb2.FieldDescriptorProto
_SCALARS = {"string": _Proto.TYPE_STRING, "bytes": _Proto.TYPE_BYTES}
_WELL_KNOWN = {"Struct": struct_pb2, "Duration": duration_pb2, "Timestamp": timestamp_pb2}
_LARGEST_EXACT_INTEGER = 2**53


class _Field(NamedTuple):
    number: int
    name: str
    type: str
    shape: str = ""
    """`repeated`, `map` (with string keys), `optional`, or the name of the field's oneof."""


_FUNCTION_ENUMS = {
    "Capability": ("CAPABILITY", "CAPABILITIES REQUIRED_RESOURCES CREDENTIALS CONDITIONS REQUIRED_SCHEMAS"),
    "Ready": ("READY", "TRUE FALSE"),
    "Severity": ("SEVERITY", "FATAL WARNING NORMAL"),
    "Status": ("STATUS_CONDITION", "UNKNOWN TRUE FALSE"),
    "Target": ("TARGET", "COMPOSITE COMPOSITE_AND_CLAIM"),
}

_FUNCTION_MESSAGES = {
    "RunFunctionRequest": """
        1 meta RequestMeta; 2 observed State; 3 desired State; 4 input Struct optional;
        5 context Struct optional; 6 extra_resources Resources map; 7 credentials Credentials map;
        8 required_resources Resources map; 9 required_schemas Schema map""",
    "RunFunctionResponse": """
        1 meta ResponseMeta; 2 desired State; 3 results Result repeated; 4 context Struct optional;
        5 requirements Requirements; 6 conditions Condition repeated; 7 output Struct optional""",
    "RequestMeta": "1 tag string; 2 capabilities Capability repeated",
    "ResponseMeta": "1 tag string; 2 ttl Duration optional",
    "State": "1 composite Resource; 2 resources Resource map",
    "Resource": "1 resource Struct; 2 connection_details bytes map; 3 ready Ready",
    "Resources": "1 items Resource repeated",
    "Credentials": "1 credential_data CredentialData source",
    "CredentialData": "1 data bytes map",
    "Schema": "1 openapi_v3 Struct optional",
    "Requirements": """
        1 extra_resources ResourceSelector map; 2 resources ResourceSelector map;
        3 schemas SchemaSelector map""",
    "ResourceSelector": """
        1 api_version string; 2 kind string; 3 match_name string match; 4 match_labels MatchLabels match;
        5 namespace string optional""",
    "MatchLabels": "1 labels string map",
    "SchemaSelector": "1 api_version string; 2 kind string",
    "Result": "1 severity Severity; 2 message string; 3 reason string optional; 4 target Target optional",
    "Condition": """
        1 type string; 2 status Status; 3 reason string; 4 message string optional;
        5 target Target optional""",
}

_RENDER_MESSAGES = {
    "RenderRequest": """
        1 meta RequestMeta; 2 composite CompositeInput input; 3 operation OperationInput input;
        4 cron_operation CronOperationInput input; 5 watch_operation WatchOperationInput input""",
    "RenderResponse": """
        1 meta ResponseMeta; 2 composite CompositeOutput output; 3 operation OperationOutput output;
        4 cron_operation CronOperationOutput output; 5 watch_operation WatchOperationOutput output""",
    "RequestMeta": "",
    "ResponseMeta": "",
    "FunctionInput": "1 name string; 2 address string",
    "Event": "1 type string; 2 reason string; 3 message string",
    "CompositeInput": """
        1 composite_resource Struct; 2 composition Struct; 3 functions FunctionInput repeated;
        4 observed_resources Struct repeated; 5 required_resources Struct repeated;
        6 credentials Struct repeated; 7 required_schemas Struct repeated;
        8 composite_resource_definition Struct""",
    "CompositeOutput": """
        1 composite_resource Struct; 2 composed_resources Struct repeated;
        3 deleted_resources Struct repeated; 4 events Event repeated;
        5 required_resources Struct repeated; 6 required_schemas Struct repeated""",
    "OperationInput": """
        1 operation Struct; 2 functions FunctionInput repeated; 3 required_resources Struct repeated;
        4 credentials Struct repeated; 5 required_schemas Struct repeated""",
    "OperationOutput": """
        1 operation Struct; 2 applied_resources Struct repeated; 3 events Event repeated;
        4 required_resources Struct repeated; 5 required_schemas Struct repeated""",
    "CronOperationInput": "1 cron_operation Struct; 2 scheduled_time Timestamp optional",
    "CronOperationOutput": "1 operation Struct",
    "WatchOperationInput": "1 watch_operation Struct; 2 watched_resource Struct",
    "WatchOperationOutput": "1 operation Struct",
}


def _fields(text: str) -> list[_Field]:
    rows = (row.split() for row in text.split(";") if row)
    return [_Field(int(number), *rest) for number, *rest in rows]


def _add_field(message: Any, field: _Field) -> None:
    proto = message.field.add(name=field.name, number=field.number, label=_Proto.LABEL_OPTIONAL)
    if field.shape == "map":
        entry = message.nested_type.add(name=f"{field.name.title().replace('_', '')}Entry")
        entry.options.map_entry = True
        _add_field(entry, _Field(1, "key", "string"))
        _add_field(entry, _Field(2, "value", field.type))
        proto.type_name = entry.name
    elif field.type in _SCALARS:
        proto.type = _SCALARS[field.type]
    else:
        proto.type_name = f".google.protobuf.{field.type}" if field.type in _WELL_KNOWN else field.type

    if field.shape in ("map", "repeated"):
        proto.label = _Proto.LABEL_REPEATED
    elif field.shape:
        # To protobuf, an optional field is the only member of a oneof.
        proto.proto3_optional = field.shape == "optional"
        oneof = f"_{field.name}" if proto.proto3_optional else field.shape
        if not message.oneof_decl or message.oneof_decl[-1].name != oneof:
            message.oneof_decl.add(name=oneof)
        proto.oneof_index = len(message.oneof_decl) - 1


def _define(
    package: str, messages: Mapping[str, str], enums: Mapping[str, tuple[str, str]]
) -> dict[str, Any]:
    pool = descriptor_pool.DescriptorPool()
    file = descriptor_pb2.FileDescriptorProto(name=f"{package}.proto", package=package, syntax="proto3")
    for module in _WELL_KNOWN.values():
        file.dependency.append(pool.AddSerializedFile(module.DESCRIPTOR.serialized_pb).name)
    for name, (prefix, values) in enums.items():
        enum = file.enum_type.add(name=name)
        for number, value in enumerate(["UNSPECIFIED", *values.split()]):
            enum.value.add(name=f"{prefix}_{value}", number=number)
    for name, fields in messages.items():
        message = file.message_type.add(name=name)
        for field in _fields(fields):
            _add_field(message, field)
    defined = pool.AddSerializedFile(file.SerializeToString()).message_types_by_name
    return {name: message_factory.GetMessageClass(defined[name]) for name in messages}


_function = _define("apiextensions.fn.proto.v1", _FUNCTION_MESSAGES, _FUNCTION_ENUMS)
_render = _define("crossplane.render.v1alpha1", _RENDER_MESSAGES, {})

RunFunctionRequest = _function["RunFunctionRequest"]
RunFunctionResponse = _function["RunFunctionResponse"]
ResourceSelector = _function["ResourceSelector"]
SchemaSelector = _function["SchemaSelector"]
State = _function["State"]
RenderRequest = _render["RenderRequest"]
RenderResponse = _render["RenderResponse"]

CAPABILITIES = range(1, 6)
READY_TRUE, READY_FALSE = 1, 2
SEVERITY_FATAL, SEVERITY_WARNING, SEVERITY_NORMAL = 1, 2, 3
STATUS_TRUE, STATUS_FALSE = 2, 3
TARGET_COMPOSITE_AND_CLAIM = 2


def fill(struct: Any, value: Mapping[str, Any]) -> None:
    """Put `value` in a Struct field, which is then present even if it is empty."""
    struct.SetInParent()
    struct.update(value)


def plain(struct: Any) -> Manifest:
    """A Struct as plain data. It holds every number as a double, so whole ones are restored."""
    return {key: _plain_value(struct.fields[key]) for key in sorted(struct.fields)}


def _plain_value(value: Any) -> Any:
    match value.WhichOneof("kind"):
        case "struct_value":
            return plain(value.struct_value)
        case "list_value":
            return [_plain_value(item) for item in value.list_value.values]
        case "number_value":
            number = value.number_value
            return int(number) if number.is_integer() and abs(number) <= _LARGEST_EXACT_INTEGER else number
        case "string_value" | "bool_value" as kind:
            return getattr(value, kind)
    return None
