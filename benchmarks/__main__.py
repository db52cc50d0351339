"""`python -m benchmarks [NAME ...]` prints the tables of docs/performance.md."""

import subprocess
import sys

NAMES = ("filter", "scan", "analyst", "gan", "estimators", "applications", "cluster", "pages")

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}", flush=True)
    # A process each, so that none inherits another's imports, caches or memory.
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
