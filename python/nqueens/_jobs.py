"""Counts that outlive a connection or a restart."""

from contextlib import closing
from dataclasses import dataclass

from tqdm import tqdm

from nqueens._connection import Connection
from nqueens._errors import CancelledError, Error, from_message
from nqueens.v1 import job_pb2


@dataclass(frozen=True, slots=True)
class JobStatus:
    state: str
    """One of "queued", "running", "done", "cancelled" and "failed"."""
    units_done: int
    units_total: int
    count: int | None
    error: Error | None


def _status(job: job_pb2.Job) -> JobStatus:
    return JobStatus(
        state=job_pb2.JobState.Name(job.state).removeprefix("JOB_STATE_").lower(),
        units_done=job.progress.units_done,
        units_total=job.progress.units_total,
        count=int(job.count) if job.count else None,
        error=from_message(job.error) if job.HasField("error") else None,
    )


class Job:
    """A job on a server. `Client.start_job` and `Client.job` give one."""

    def __init__(self, connection: Connection, id: str) -> None:
        self._connection = connection
        self.id = id

    def __repr__(self) -> str:
        return f"Job({self.id!r})"

    def status(self) -> JobStatus:
        request = job_pb2.GetJobRequest(id=self.id)
        return _status(self._connection.call(request, job_pb2.GetJobResponse).job)

    def wait(self, *, progress: bool = False) -> int:
        """The count, once it is done. Ctrl-C ends the wait, and the job goes on."""
        request = job_pb2.WatchJobRequest(id=self.id)
        updates = self._connection.stream(request, job_pb2.WatchJobResponse)
        with closing(updates), tqdm(unit=" units", disable=not progress) as bar:
            for update in updates:
                status = _status(update.job)
                bar.total = status.units_total
                bar.update(status.units_done - bar.n)
        if status.count is None:
            raise status.error or CancelledError(f"job {self.id} was cancelled", "CANCELLED")
        return status.count

    def cancel(self) -> None:
        """Stops it, and keeps its checkpoint."""
        request = job_pb2.CancelJobRequest(id=self.id)
        self._connection.call(request, job_pb2.CancelJobResponse)

    def resume(self) -> None:
        """Queues it again, if it was cancelled or has failed."""
        request = job_pb2.ResumeJobRequest(id=self.id)
        self._connection.call(request, job_pb2.ResumeJobResponse)
