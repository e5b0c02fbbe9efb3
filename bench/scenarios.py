"""What is compared with what. Each scenario yields its pairs once for each repeat."""

import json
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bench import programs
from bench.lab import Lab, Sample

WAIT_SECONDS = 5


@dataclass(frozen=True)
class Pair:
    work: str
    ours: Sample
    baseline: str
    theirs: Sample
    at_most: float | None
    """The target for the ratio of the two times, if there is one."""
    megabytes_at_most: int | None = None


class Unmeasured(Exception):
    """The text says why."""


def first_preview(lab: Lab, repeats: int, count: int) -> Iterator[Pair]:
    ours, floor = lab.project(programs.typed(), count), lab.project(programs.floor(), count)
    for _ in range(repeats):
        yield Pair(f"Preview of {count:,} typed", ours.preview(), "floor", floor.preview(), 1.4)


def first_up(lab: Lab, repeats: int, count: int) -> Iterator[Pair]:
    for _ in range(repeats):
        ours, floor = (lab.project(each, count).up() for each in (programs.typed(), programs.floor()))
        yield Pair(f"First up of {count:,} typed", ours, "floor", floor, 1.5)


def steady(lab: Lab, repeats: int, count: int) -> Iterator[Pair]:
    floor, ours = (lab.project(each, count).deployed() for each in (programs.floor(), programs.typed()))
    for _ in range(repeats):
        work = f"No-change preview of {count:,} typed"
        yield Pair(work, ours.no_change_preview(), "floor", floor.no_change_preview(), 1.5)
        yield Pair(f"Refresh of {count:,} typed", ours.refresh(), "floor", floor.refresh(), 1.5)


def waits(lab: Lab, repeats: int, count: int) -> Iterator[Pair]:
    def pairs(controller: str, work: str, at_most: float | None) -> Iterator[Pair]:
        with lab.controller(controller):
            for _ in range(repeats):
                ours, floor = (
                    lab.project(each, count, WAIT_SECONDS).up("--parallel=100")
                    for each in (programs.typed(wait=True), programs.floor(WAIT_SECONDS))
                )
                yield Pair(work, ours, "sleeping floor", floor, at_most)

    yield from pairs("bench.punctual", f"Up of {count:,} typed, each ready after {WAIT_SECONDS} s", 1.5)
    yield from pairs("kubeplatform.sandbox.controllers", "The same, under the Argo CD stand-in", None)


def bundle(lab: Lab, repeats: int, count: int) -> Iterator[Pair]:
    for _ in range(repeats):
        kubectl = lab.project("", count).kubectl_apply()
        ours = lab.project(programs.BUNDLE, count)
        yield Pair(f"First up of a Bundle of {count:,}", ours.up(), "kubectl apply", kubectl, 1.5)
        work = f"No-change preview of a Bundle of {count:,}"
        yield Pair(work, ours.no_change_preview(), "kubectl apply", kubectl, 0.8)


def bundle_growth(lab: Lab, repeats: int, count: int) -> Iterator[Pair]:
    def life(size: int) -> dict[str, Sample]:
        project = lab.project(programs.BUNDLE, size)
        return {"First up": project.up(), "No-change preview": project.no_change_preview()}

    tenth = max(count // 10, 1)
    for _ in range(repeats):
        large, small = life(count), life(tenth)
        for step in large:
            yield Pair(
                f"{step} of a Bundle of {count:,}", large[step], f"one of {tenth:,}", small[step], 11, 600
            )


def pulumi_kubernetes(lab: Lab, repeats: int, count: int) -> Iterator[Pair]:
    def life(program: str) -> dict[str, Sample]:
        project = lab.project(program, count)
        return {"Preview": project.preview(), "Up": project.up(), "Refresh": project.refresh()}

    plugins = json.loads(lab.output("pulumi", "plugin", "ls", "--json"))
    if not (
        shutil.which("pulumi-resource-kubernetes") or any(each["name"] == "kubernetes" for each in plugins)
    ):
        raise Unmeasured("its plugin is not installed (`pulumi plugin install resource kubernetes`)")
    for _ in range(repeats):
        ours, theirs = life(programs.typed()), life(programs.CUSTOM_RESOURCES)
        for step in ours:
            yield Pair(f"{step} of {count:,} typed", ours[step], "pulumi-kubernetes", theirs[step], 1)


@dataclass(frozen=True)
class Scenario:
    run: Callable[[Lab, int, int], Iterator[Pair]]
    count: int


SCENARIOS = {
    "preview": Scenario(first_preview, 1),
    "up": Scenario(first_up, 100),
    "steady-100": Scenario(steady, 100),
    "steady-1000": Scenario(steady, 1000),
    "waits": Scenario(waits, 100),
    "bundle": Scenario(bundle, 2000),
    "pulumi-kubernetes": Scenario(pulumi_kubernetes, 100),
    "bundle-growth": Scenario(bundle_growth, 10_000),
}
