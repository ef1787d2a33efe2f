"""Measure smt beside whichever peers are on PATH, and print Markdown tables.

    SMT_DATA=corpora-folder python scripts/benchmark.py [AREA[.PART] ...]

An area is a module of scripts/benchmarks; its parts are the functions in its PARTS.
"""

import importlib
import os
import pkgutil
import tempfile
from pathlib import Path

import benchmarks
import click
from benchmarks.harness import Bench, describe_machine

AREAS = [area.name for area in pkgutil.iter_modules(benchmarks.__path__) if area.name != "harness"]


@click.command(help=__doc__, epilog=f"Areas: {', '.join(AREAS)}")
@click.argument("names", nargs=-1)
@click.option(
    "--data",
    envvar="SMT_DATA",
    required=True,
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="The folder of real corpora.  [default: $SMT_DATA]",
)
@click.option("--threads", default=2, show_default=True, help="Cores for smt and for each peer.")
def main(names: tuple[str, ...], data: Path, threads: int) -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    print(describe_machine(threads))
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(data, Path(work), threads)
        for name in names or AREAS:
            area, _, wanted = name.partition(".")
            if area not in AREAS:
                raise click.UsageError(f"there is no area {area}; try {', '.join(AREAS)}")
            parts = {p.__name__: p for p in importlib.import_module(f"benchmarks.{area}").PARTS}
            if wanted and wanted not in parts:
                raise click.UsageError(f"{area} has no part {wanted}; try {', '.join(parts)}")
            for part in [wanted] if wanted else parts:
                print(f"\n## {area}.{part}\n", flush=True)
                parts[part](bench)


if __name__ == "__main__":
    main()
