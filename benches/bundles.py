"""The rows about a large clone and a large Terraform run."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bench import Bench
from programs import find
from rows import within_memory

MANIFEST = """apiVersion: apps/v1
kind: Deployment
metadata: {{name: app-{app}}}
spec:
  template:
    spec:
      containers: [{{name: app, image: "example.com/app:{version}"}}]
"""
AT = "2026-03-01T10:00:00Z"


def clone(folder: Path, commits: int) -> None:
    """Each commit sets the image of one of 500 Deployments."""
    git = [find("git"), "--git-dir", str(folder)]
    subprocess.run([*git, "init", "--quiet", "--bare", "--initial-branch=main"], check=True)
    with subprocess.Popen([*git, "fast-import", "--quiet"], stdin=subprocess.PIPE, text=True) as writer:
        assert writer.stdin
        for number in range(commits):
            app = number % 500
            text = MANIFEST.format(app=app, version=number)
            writer.stdin.write(
                f"commit refs/heads/main\ncommitter Dev <dev-{number % 30}@example.com> {1_700_000_000 + number * 60} +0000\n"
                f"data 4\nEdit\nM 644 inline apps/app-{app}/deployment.yaml\ndata {len(text)}\n{text}\n"
            )


def resource(number: int, version: int) -> dict[str, Any]:
    """Some 1.3 KB of attributes, one of them a secret."""
    values = {f"attribute_{index}": f"value-{number}-{index}-of-a-cloud" for index in range(30)}
    return values | {"size": version, "login": f"secret-{number * 7919:x}-{version}-{number}"}


def run(folder: Path, resources: int) -> None:
    """Every resource is updated. The files are written a piece at a time, or our own peak would count as Askgot's."""

    def named(number: int) -> dict[str, Any]:
        return {"address": f"cloud_thing.all[{number}]", "mode": "managed", "type": "cloud_thing", "name": "all"}

    def stored(version: int) -> Callable[[int], object]:
        return lambda it: named(it) | {"values": resource(it, version), "sensitive_values": {"login": True}}

    def changed(number: int) -> object:
        masks = {"before_sensitive": {"login": True}, "after_sensitive": {"login": True}}
        values = {"actions": ["update"], "before": resource(number, 1), "after": resource(number, 2)}
        return named(number) | {"change": values | masks}

    def write(name: str, frame: object, *lists: Callable[[int], object]) -> None:
        with (folder / name).open("w") as file:
            first, *rest = json.dumps(frame).split('"ALL"')
            file.write(first)
            for item, text in zip(lists, rest):
                file.writelines(("," if number else "") + json.dumps(item(number)) for number in range(resources))
                file.write(text)

    def log() -> Iterator[dict[str, Any]]:
        yield {"type": "version", "ui": "1.2"}
        for sort, key in (("planned_change", "change"), ("apply_start", "hook"), ("apply_complete", "hook")):
            for number in range(resources):
                yield {"type": sort, key: {"resource": {"addr": named(number)["address"]}, "action": "update"}}
        yield {"type": "change_summary", "changes": {"operation": "apply"}}

    folder.mkdir()
    head, values = {"format_version": "1.2", "terraform_version": "1.11.5"}, {"root_module": {"resources": ["ALL"]}}
    parts = {"timestamp": AT, "planned_values": values, "resource_changes": ["ALL"], "prior_state": {"values": values}}
    write("plan.json", head | parts, stored(2), changed, stored(1))
    write("state.json", head | {"values": values}, stored(2))
    with (folder / "apply.jsonl").open("w") as file:
        file.writelines(json.dumps(line | {"@module": "tofu.ui", "@timestamp": AT}) + "\n" for line in log())


def bundles(bench: Bench) -> Iterator[str]:
    of_run = ("--namespace", "production", "--author", "ci")
    for make, size, noun, flags in ((clone, 50_000, "commits", ()), (run, 10_000, "resources", of_run)):
        costs = []
        for count in (bench.scaled(size // 5), bench.scaled(size)):
            folder = bench.folder / f"{noun}-{count}"
            make(folder, count)
            with bench.empty_ledger() as ledger:
                costs.append(ledger.measure("import", folder, *flags))
        ratio = f"{costs[1].seconds / costs[0].seconds:.1f}× the time of a fifth"
        yield within_memory(f"`import` of {bench.scaled(size):,} {noun}", costs[1], ratio)
