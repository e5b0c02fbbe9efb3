"""Runs Argo CD's Lua scripts here, with its libraries and its time limit.

Argo CD embeds gopher-lua, which is Lua 5.1 plus `goto`. A script gets no file or process access,
even with `useOpenLibs`.
"""

import re
from dataclasses import dataclass
from datetime import datetime
from importlib import import_module
from typing import Any

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.values import Manifest, dig

TIME_LIMIT_SECONDS = 1
_MEMORY_LIMIT_BYTES = 64 * 2**20
_STATUSES = ("Healthy", "Progressing", "Degraded", "Suspended", "Missing", "Unknown")

_RUNNER = r"""
local script, object, open_libs, limit = ...
local compile, sethook, clock = loadstring or load, debug.sethook, os.clock
local error, pcall, select, type, pairs, sub = error, pcall, select, type, pairs, string.sub
local chunk = assert(compile(script, "=script"))

local deadline = clock() + limit
local function watchdog()
  if clock() > deadline then
    sethook(watchdog, "", 1)  -- so that a pcall in a loop cannot swallow the error
    error("it ran for more than " .. limit .. " second", 0)
  end
end

local modules = {table = table, os = {time = os.time, date = os.date}}
if open_libs then
  local create, wrap = coroutine.create, coroutine.wrap
  local function watched(body)
    return function(...) sethook(watchdog, "", 1000) return body(...) end
  end
  coroutine.create = function(body) return create(watched(body)) end
  coroutine.wrap = function(body) return wrap(watched(body)) end
  string.dump = nil
  modules.string, modules.math, modules.coroutine = string, math, coroutine
else
  debug.setmetatable("", nil)
end

local globals, kept = _G, {}
for name in string.gmatch([[_G _VERSION assert error getfenv getmetatable ipairs next pairs pcall print
    rawequal rawget rawset select setfenv setmetatable tonumber tostring type unpack]], "%S+") do
  kept[name] = globals[name]
end
for name in pairs(globals) do globals[name] = kept[name] end
for name, module in pairs(modules) do globals[name] = module end
if not open_libs then os = nil end

package = {loaded = modules}
function require(name)
  return modules[name] or error("module " .. name .. " not found", 2)
end
function loadstring(text)
  if sub(text, 1, 1) == "\27" then return nil, "bytecode is not allowed" end
  return compile(text)
end
-- Lua suspends hooks in a message handler, so this one runs after the stack has unwound.
function xpcall(body, handler)
  return (function(ok, ...)
    if ok then return ok, ... end
    return ok, handler(...)
  end)(pcall(body))
end
obj = object

local function last(...) return (select(select("#", nil, ...), nil, ...)) end
sethook(watchdog, "", 1000)
local result = last(chunk())
sethook()
if type(result) == "table" then
  return "table", kept.rawget(result, "status"), kept.rawget(result, "message"), kept.next(result) == nil
end
return type(result), nil, nil, result == nil
"""


class LuaError(PlatformError):
    """A script failed, which in Argo CD gives the Application a ComparisonError."""


@dataclass(frozen=True)
class Health:
    status: str
    """Empty if the script gave no answer."""
    message: str = ""


def compile_error(script: str) -> str | None:
    """Why a script does not compile, if it does not. Nothing is run."""
    if script.startswith("\ufeff"):
        return "it begins with a byte order mark"
    if script.startswith("\x1b"):
        return "it is bytecode, not Lua text"
    compiles = _runtime(script).eval(
        "function(text) return select(2, (loadstring or load)(text, '=line')) end"
    )
    error = compiles(script.encode(errors="replace"))
    return error.decode(errors="replace").replace("line:", "line ", 1) if error else None


def run_health_script(script: str, obj: Manifest, *, use_open_libs: bool = False) -> Health:
    """The health that Argo CD would give `obj` under this script. Raises `LuaError` if it fails."""
    if fault := compile_error(script):
        raise LuaError(f"the health script does not compile: {fault}")
    if dig(obj, "metadata", "deletionTimestamp"):
        return Health("Progressing", "Pending deletion")
    runtime = _runtime(script)
    lupa = import_module(type(runtime).__module__)
    try:
        kind, status, message, empty = runtime.execute(
            _RUNNER, script.encode(), _to_lua(runtime, obj), use_open_libs, TIME_LIMIT_SECONDS
        )
    except lupa.LuaError as error:
        reason = str(error).partition("\nstack traceback")[0] or "it ran out of memory"
        raise LuaError(f"the health script failed: {reason}") from error
    if kind not in (b"table", b"nil"):
        raise LuaError(f"the health script returned a {kind.decode()}; return a table with a status")
    if empty or not all(field is None or isinstance(field, bytes) for field in (status, message)):
        return Health("")
    status, message = ((field or b"").decode(errors="replace") for field in (status, message))
    return Health(status, message) if status in _STATUSES else Health("Unknown", "the status is not valid")


def _runtime(script: str) -> Any:
    lupa = import_module("lupa.lua52" if re.search(r"::\w+::", script) else "lupa.lua51")
    return lupa.LuaRuntime(
        encoding=None, register_eval=False, register_builtins=False, max_memory=_MEMORY_LIMIT_BYTES
    )


def _to_lua(runtime: Any, value: Any) -> Any:
    """Plain tables, so that no Python object is ever within a script's reach."""
    if isinstance(value, dict):
        return runtime.table_from({str(key).encode(): _to_lua(runtime, item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return runtime.table_from([_to_lua(runtime, item) for item in value])
    if isinstance(value, datetime):  # What PyYAML makes of a sample's unquoted timestamp.
        value = value.isoformat().replace("+00:00", "Z")
    return value if value is None or isinstance(value, int | float) else str(value).encode()
