"""Starting the command under mpirun."""

import shutil
import subprocess

import pytest

OPEN_MPI = (
    "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1"
    " --mca btl self,tcp --mca mpi_yield_when_idle 1"
)
LAUNCHERS = {
    "openmpi": f"{OPEN_MPI} --mca oob_tcp_if_include lo --mca btl_tcp_if_include lo",
    "mpich": "mpirun.mpich -launcher fork -hosts 127.0.0.1 -genv UCX_TLS self,sm",
}

needs_mpi = pytest.mark.skipif(
    not all(shutil.which(f"mpirun.{mpi}") for mpi in LAUNCHERS), reason="needs Open MPI and MPICH"
)


def start(graphkeel, ranks, *args, mpi="openmpi", launchers=LAUNCHERS):
    line = [
        *launchers[mpi].split(),
        "-n",
        str(ranks),
        *graphkeel.line([*args, "--distributed", "--threads", 1]),
    ]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(line, text=True, **pipes)


def finish(process, fails=False):
    try:
        stdout, stderr = process.communicate(timeout=120)
    finally:
        process.terminate()
    assert (process.returncode != 0) == fails, stderr
    return stdout + stderr
