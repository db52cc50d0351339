"""Time and peak memory of reading and scanning a large CSV, beside a bare pandas.read_csv.

    python benchmarks/read_table.py [ROWS]

Each contender is a fresh process, timed from start to finish. Unix only.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COLUMNS = 20
REPEATS = 3
MAKE_FILE = f"""
import sys, numpy as np, pyarrow as pa, pyarrow.csv
rng = np.random.default_rng(0)
data = rng.normal(size=(int(sys.argv[2]), {COLUMNS})) @ rng.normal(size=({COLUMNS}, {COLUMNS})) + 50
data[::1000, 3] *= 10
columns = {{f"x{{j}}": column for j, column in enumerate(data.round(4).T)}}
pyarrow.csv.write_csv(pa.table(columns), sys.argv[1])
"""
SCAN = "from robustviz.cli import app; app(['scan', sys.argv[1], '--json'{}])"
CONTENDERS = {
    "pandas.read_csv": "import pandas; pandas.read_csv(sys.argv[1])",
    "read_table": "import robustviz; robustviz.read_table(sys.argv[1])",
    "robustviz scan": SCAN.format(""),
    "robustviz scan --out": SCAN.format(", '--out', sys.argv[1] + '.out.csv'"),
    "robustviz --help": "from robustviz.cli import app; app(['--help'])",
}


def measure(code: str, path: Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes of one process."""
    start = time.perf_counter()
    command = [sys.executable, "-c", f"import sys; {code}", str(path)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"Failed: {code}")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, kilobytes * 1024 / 1e6


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        # In a process of its own, because a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, "-c", MAKE_FILE, str(path), str(rows)], check=True)
        array_megabytes = rows * COLUMNS * 8 / 1e6
        print(f"{rows:,} x {COLUMNS}, {path.stat().st_size / 1e6:.0f} MB; best of {REPEATS}")
        print(f"{'':22}{'wall s':>8}{'CPU s':>8}{'x pandas':>10}{'peak MB':>9}{'x array':>9}")
        floor = 0.0
        for name, code in CONTENDERS.items():
            runs = [measure(code, path) for _ in range(REPEATS)]
            wall, cpu, peak = map(min, zip(*runs, strict=True))
            floor = floor or wall
            ratios = f"{wall / floor:10.2f}{peak:9.0f}{peak / array_megabytes:9.2f}"
            print(f"{name:22}{wall:8.2f}{cpu:8.2f}{ratios}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
