"""Run Python with this script's arguments, and print its wall seconds, CPU seconds and peak MiB.

A child's peak memory starts at its parent's, so the parent must be a process as small as this one.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start_time = time.perf_counter()
    process = subprocess.run(
        [sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False
    )
    seconds, usage = time.perf_counter() - start_time, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
    sys.exit(process.returncode)
