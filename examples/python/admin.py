"""Runs a job and deletes it, which needs an admin's token where the server has tokens."""

import sys

from connection import connect
from nqueens.v1 import cache_pb2, job_pb2
from nqueens.v1.cache_pb2_grpc import CacheServiceStub
from nqueens.v1.job_pb2_grpc import JobServiceStub


def main(address: str = "127.0.0.1:50051") -> None:
    with connect(address) as channel:
        jobs = JobServiceStub(channel)
        job = jobs.CreateJob(job_pb2.CreateJobRequest(n=15)).job
        *_, last = jobs.WatchJob(job_pb2.WatchJobRequest(id=job.id))
        print("job:", last.job.count)

        jobs.DeleteJob(job_pb2.DeleteJobRequest(id=job.id))
        stats = CacheServiceStub(channel).GetCacheStats(cache_pb2.GetCacheStatsRequest())
        print("jobs left:", stats.jobs)


if __name__ == "__main__":
    main(*sys.argv[1:])
