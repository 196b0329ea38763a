"""What a benchmark job is written with.

A job is a module in this folder with a function `comparisons(bench: Bench) -> Iterator[Comparison]`. It
writes its inputs under `bench.scratch`, from `bench.random`, and yields what to time. See run.py.
"""

import os
import random
import shlex
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
BUILD = REPOSITORY / "build"


@dataclass(frozen=True)
class Program:
    """One side of a comparison. It runs in the scratch folder, or in `cwd`."""

    name: str
    words: Sequence[str | Path]
    cwd: Path | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    stdin: Path | None = None
    exit_status: int = 0
    # Neither is timed. `check` is given standard output, and raises if the work was not done.
    before: Callable[[], object] | None = None
    check: Callable[[str], object] | None = None
    # It prints the seconds that stand for its wall time. CPU time and memory stay those of the whole.
    times_itself: bool = False


@dataclass(frozen=True)
class Comparison:
    """Targets are ratios of ours to the peer's: 1 / 8 is eight times as fast, and 1.03 is 3% slower."""

    title: str
    ours: Program
    peer: Program
    max_time_ratio: float
    max_memory_ratio: float | None = None
    rounds: int = 3


@dataclass(frozen=True)
class Sample:
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: float


@dataclass(frozen=True)
class Bench:
    scratch: Path
    random: random.Random
    truegreen: Path = BUILD / "truegreen"

    def compile_c(self, source: Path) -> Path:
        """Builds a client of the optimised shared library."""
        program = self.scratch / source.stem
        library = BUILD / "release" / "src"
        flags = [f"-I{REPOSITORY / 'include'}", f"-L{library}", f"-Wl,-rpath,{library}", "-ltruegreen"]
        subprocess.run(["cc", "-O2", "-o", str(program), str(source), *flags], check=True)
        return program

    def compile_go(self, source: Path) -> Path:
        """Builds one file that needs only the standard library."""
        program = self.scratch / f"{source.stem}-go"
        subprocess.run(["go", "build", "-o", program, source], cwd=self.scratch, check=True)
        return program

    def measure(self, program: Program) -> Sample:
        """Runs it once. CPU time includes its children; memory is that of its largest process."""
        if program.before:
            program.before()
        output, errors, peak = (self.scratch / f"measured.{name}" for name in ("out", "err", "peak"))
        # A child starts with its parent's peak memory, so a small program stands between us and it.
        words = ["time", "--quiet", "--format=%M", f"--output={peak}", *map(str, program.words)]
        with (
            (program.stdin or Path(os.devnull)).open("rb") as stdin,
            output.open("wb") as stdout,
            errors.open("wb") as stderr,
        ):
            started = time.perf_counter()
            child = subprocess.Popen(
                words,
                cwd=program.cwd or self.scratch,
                env={**os.environ, "TRUEGREEN_CACHE_DIR": str(self.scratch / "cache"), **program.env},
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
            )
            _, status, usage = os.wait4(child.pid, 0)
            wall_seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != program.exit_status:
            command = shlex.join(map(str, program.words))
            raise RuntimeError(f"{command} exited {child.returncode}:\n{errors.read_text(errors='replace')}")
        if program.check:
            program.check(output.read_text(errors="replace"))
        if program.times_itself:
            wall_seconds = float(output.read_text())
        return Sample(wall_seconds, usage.ru_utime + usage.ru_stime, int(peak.read_text()) * 1024)
