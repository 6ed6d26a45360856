"""What this machine's processor and GPUs are called."""

import platform
import re
import subprocess
from contextlib import suppress
from pathlib import Path


def processor() -> str:
    with suppress(OSError):  # On Linux, `platform` knows only the architecture.
        if found := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            return found[1]
    return platform.processor() or platform.machine()


def gpus(*fields: str) -> list[str]:
    """These of nvidia-smi's fields, for each GPU. Asking CUDA itself would start it in this process."""
    query = ["nvidia-smi", f"--query-gpu={','.join(fields)}", "--format=csv,noheader"]
    try:
        return subprocess.check_output(query, text=True).splitlines()
    except OSError, subprocess.CalledProcessError:
        return []
