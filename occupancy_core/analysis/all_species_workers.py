"""Running one function over many species: here, on local cores, or on a Dask cluster.

Each runner sends the shared input to a worker once, and yields (species, outcome) as they finish.
The outcome is the exception if the work raised one or its process died.
"""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from queue import SimpleQueue
from typing import Any

from loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from occupancy_core.results import InputError

Work = Callable[[str], Any]
Outcomes = Generator[tuple[str, Any], None, None]

# Workers whose parent was killed, as when a visitor cancels, end themselves after this long.
_IDLE_SECONDS = 10
_ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_worker_state: dict[str, Work] = {}


def _attempt(work: Work, species: str) -> Any:
    try:
        return work(species)
    except Exception as error:
        return error


def in_this_process(work: Work, species: Sequence[str]) -> Outcomes:
    with threadpool_limits(1):
        for name in species:
            yield name, _attempt(work, name)


def _keep(work: Work) -> None:
    _worker_state["work"] = work


def _attempt_kept(species: str) -> Any:
    return _attempt(_worker_state["work"], species)


def on_local_cores(work: Work, species: Sequence[str], jobs: int) -> Outcomes:
    """Each process is a pool of its own, so one that dies takes only its current species along.

    Loky, unlike the standard pools, does not run the caller's script again in each worker.
    """

    def launch() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(
            1, timeout=_IDLE_SECONDS, initializer=_keep, initargs=(work,), env=_ONE_THREAD
        )

    def run(name: str) -> tuple[str, Any]:
        process = idle.get()
        try:
            return name, process.submit(_attempt_kept, name).result()
        except BrokenExecutor:
            process = launch()
            return name, MemoryError("its process stopped, perhaps for lack of memory")
        finally:
            idle.put(process)

    idle: SimpleQueue[ProcessPoolExecutor] = SimpleQueue()
    for _ in range(jobs):
        idle.put(launch())
    threads = ThreadPoolExecutor(jobs)
    try:
        for finished in as_completed([threads.submit(run, name) for name in species]):
            yield finished.result()
    finally:
        threads.shutdown(cancel_futures=True)
        while not idle.empty():
            idle.get().shutdown(kill_workers=True)


def on_cluster(work: Work, species: Sequence[str], cluster: Any) -> Outcomes:
    """`cluster` is a Dask client, which is left open, or a cluster or a scheduler's address."""
    try:
        import distributed
    except ImportError:
        raise InputError("A cluster needs Dask: pip install 'occupancy-lab[cluster]'.") from None
    try:
        is_client = isinstance(cluster, distributed.Client)
        connection = (
            nullcontext(cluster) if is_client else distributed.Client(cluster, set_as_default=False)
        )
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at '{cluster}': {error}") from None
    with connection as client:
        try:
            [shared] = client.scatter([work], broadcast=True, hash=False)
        except TimeoutError:
            raise InputError(
                "The Dask cluster has no workers. Start some, and try again."
            ) from None
        names = {client.submit(_attempt, shared, name, pure=False): name for name in species}
        try:
            for future in distributed.as_completed(names, loop=client.loop):
                try:
                    outcome = future.result()
                except Exception as error:
                    outcome = error
                yield names[future], outcome
        finally:
            client.cancel([*names, shared])
