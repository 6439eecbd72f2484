"""Building the C programs that benchmarks run beside ours."""

import subprocess
from pathlib import Path


def compiled_c(name):
    source = Path(__file__).with_name(f"{name}.c")
    subprocess.run(["cc", "-O3", "-march=native", source, "-o", name], check=True)
    return Path(name).absolute()
