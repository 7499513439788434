from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class GetCacheStatsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetCacheStatsResponse(_message.Message):
    __slots__ = ("path", "size_bytes", "max_size_bytes", "counts", "board_lists", "finds", "imported", "conflicts", "checkpoints", "jobs", "cpu_seconds", "hits", "misses", "computations")
    PATH_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    BOARD_LISTS_FIELD_NUMBER: _ClassVar[int]
    FINDS_FIELD_NUMBER: _ClassVar[int]
    IMPORTED_FIELD_NUMBER: _ClassVar[int]
    CONFLICTS_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINTS_FIELD_NUMBER: _ClassVar[int]
    JOBS_FIELD_NUMBER: _ClassVar[int]
    CPU_SECONDS_FIELD_NUMBER: _ClassVar[int]
    HITS_FIELD_NUMBER: _ClassVar[int]
    MISSES_FIELD_NUMBER: _ClassVar[int]
    COMPUTATIONS_FIELD_NUMBER: _ClassVar[int]
    path: str
    size_bytes: int
    max_size_bytes: int
    counts: int
    board_lists: int
    finds: int
    imported: int
    conflicts: int
    checkpoints: int
    jobs: int
    cpu_seconds: float
    hits: int
    misses: int
    computations: int
    def __init__(self, path: _Optional[str] = ..., size_bytes: _Optional[int] = ..., max_size_bytes: _Optional[int] = ..., counts: _Optional[int] = ..., board_lists: _Optional[int] = ..., finds: _Optional[int] = ..., imported: _Optional[int] = ..., conflicts: _Optional[int] = ..., checkpoints: _Optional[int] = ..., jobs: _Optional[int] = ..., cpu_seconds: _Optional[float] = ..., hits: _Optional[int] = ..., misses: _Optional[int] = ..., computations: _Optional[int] = ...) -> None: ...

class CheckCacheRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class CheckCacheResponse(_message.Message):
    __slots__ = ("rows_checked", "fault_count", "faults")
    ROWS_CHECKED_FIELD_NUMBER: _ClassVar[int]
    FAULT_COUNT_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    rows_checked: int
    fault_count: int
    faults: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, rows_checked: _Optional[int] = ..., fault_count: _Optional[int] = ..., faults: _Optional[_Iterable[str]] = ...) -> None: ...

class ExportCacheRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ExportCacheResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class ImportCacheRequest(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class ImportCacheResponse(_message.Message):
    __slots__ = ("imported", "already_present")
    IMPORTED_FIELD_NUMBER: _ClassVar[int]
    ALREADY_PRESENT_FIELD_NUMBER: _ClassVar[int]
    imported: int
    already_present: int
    def __init__(self, imported: _Optional[int] = ..., already_present: _Optional[int] = ...) -> None: ...

class BackupCacheRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class BackupCacheResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...
