import pytest
import yaml

from kubeplatform.families.argocd.lua import Health, LuaError, compile_error, run_health_script

WIDGET = {"spec": {"size": 3, "note": None}, "status": {"conditions": [{"type": "Ready", "message": "på"}]}}


def message_of(expression, **options):
    return run_health_script(
        f'return {{status = "Healthy", message = tostring({expression})}}', WIDGET, **options
    ).message


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("obj.status.conditions[1].message", "på"),
        ("obj.spec.size", "3"),
        ("obj.spec.note", "nil"),
        ('table.concat({1, 2}, "-")', "1-2"),
        ('require("os").time() > 0', "true"),
        ("string", "nil"),
        ("math", "nil"),
        ("os", "nil"),
        ('pcall(function() return ("a"):upper() end)', "false"),
    ],
)
def test_what_a_script_sees(expression, expected):
    assert message_of(expression) == expected


def test_open_libraries():
    assert message_of('("a"):upper() .. math.floor(1.5)', use_open_libs=True) == "A1"


@pytest.mark.parametrize(
    "name", ["io", "os.execute", "os.getenv", "dofile", "loadfile", "debug", "python", "package.loadlib"]
)
def test_nothing_outside_is_within_reach(name):
    assert message_of(name, use_open_libs=True) == "nil"
    assert message_of(f'loadstring("return {name}")()', use_open_libs=True) == "nil"


@pytest.mark.parametrize(
    ("script", "health"),
    [
        ('return {status = "Degraded", message = "down"}', Health("Degraded", "down")),
        ('return {status = "healthy"}', Health("Unknown", "the status is not valid")),
        ("return {}", Health("")),
        ("local unused = 1", Health("")),
        ('for i = 1, 2 do goto skip; ::skip:: end return {status = "Healthy"}', Health("Healthy")),
    ],
)
def test_result(script, health):
    assert run_health_script(script, WIDGET) == health


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ('return "Healthy"', "returned a string"),
        ("return obj.missing.phase", "script:1: attempt to index"),
        ("\ufeffreturn {}", "byte order mark"),
        ("if x then", "does not compile"),
        ('require("io")', "module io not found"),
        ("while true do pcall(function() while true do end end) end", "more than 1 second"),
        ('local s = "x" while true do s = s .. s end', "memory"),
    ],
)
def test_failure(script, reason):
    with pytest.raises(LuaError, match=reason):
        run_health_script(script, WIDGET)


def test_a_timestamp_from_pyyaml_is_the_text_that_argo_cd_would_see():
    sample = yaml.safe_load("at: 2025-01-15T12:00:00Z")
    health = run_health_script('return {status = "Healthy", message = obj.at}', sample)
    assert health.message == "2025-01-15T12:00:00Z"


def test_an_object_being_deleted_is_progressing():
    deleted = {"metadata": {"deletionTimestamp": "2025-01-01T00:00:00Z"}}
    assert run_health_script('error("not run")', deleted).status == "Progressing"


def test_compiling_runs_nothing_and_names_the_line():
    assert compile_error("while true do end") is None
    assert compile_error("local a = 1\nif a != 2 then end").startswith("line 2")
