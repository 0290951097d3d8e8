"""Run every benchmark, each in a process of its own: python -m benchmarks."""

import os
import subprocess
import sys

for name in (
    "solver",
    "paper",
    "functions",
    "learned_prior",
    "logs",
    "safety",
    "grading",
    "chapters",
    "sliders",
):
    print(f"\n== {name}", flush=True)
    command = [sys.executable, "-m", f"benchmarks.{name}"]
    subprocess.run(command, check=True, env=os.environ | {"TQDM_DISABLE": "1"})
