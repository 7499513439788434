from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CacheMode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CACHE_MODE_UNSPECIFIED: _ClassVar[CacheMode]
    CACHE_MODE_RECOMPUTE: _ClassVar[CacheMode]
    CACHE_MODE_ONLY: _ClassVar[CacheMode]

class Encoding(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ENCODING_UNSPECIFIED: _ClassVar[Encoding]
    ENCODING_TEXT: _ClassVar[Encoding]
    ENCODING_PACKED: _ClassVar[Encoding]
CACHE_MODE_UNSPECIFIED: CacheMode
CACHE_MODE_RECOMPUTE: CacheMode
CACHE_MODE_ONLY: CacheMode
ENCODING_UNSPECIFIED: Encoding
ENCODING_TEXT: Encoding
ENCODING_PACKED: Encoding

class Constraints(_message.Message):
    __slots__ = ("queens", "blocked", "excluded_diagonals")
    QUEENS_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_FIELD_NUMBER: _ClassVar[int]
    EXCLUDED_DIAGONALS_FIELD_NUMBER: _ClassVar[int]
    queens: _containers.RepeatedCompositeFieldContainer[Square]
    blocked: _containers.RepeatedCompositeFieldContainer[Square]
    excluded_diagonals: _containers.RepeatedCompositeFieldContainer[Diagonal]
    def __init__(self, queens: _Optional[_Iterable[_Union[Square, _Mapping]]] = ..., blocked: _Optional[_Iterable[_Union[Square, _Mapping]]] = ..., excluded_diagonals: _Optional[_Iterable[_Union[Diagonal, _Mapping]]] = ...) -> None: ...

class Square(_message.Message):
    __slots__ = ("row", "column")
    ROW_FIELD_NUMBER: _ClassVar[int]
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    row: int
    column: int
    def __init__(self, row: _Optional[int] = ..., column: _Optional[int] = ...) -> None: ...

class Diagonal(_message.Message):
    __slots__ = ("sum", "difference")
    SUM_FIELD_NUMBER: _ClassVar[int]
    DIFFERENCE_FIELD_NUMBER: _ClassVar[int]
    sum: int
    difference: int
    def __init__(self, sum: _Optional[int] = ..., difference: _Optional[int] = ...) -> None: ...

class Board(_message.Message):
    __slots__ = ("columns", "rows")
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    columns: _containers.RepeatedScalarFieldContainer[int]
    rows: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, columns: _Optional[_Iterable[int]] = ..., rows: _Optional[_Iterable[str]] = ...) -> None: ...

class Error(_message.Message):
    __slots__ = ("code", "reason", "message")
    CODE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: int
    reason: str
    message: str
    def __init__(self, code: _Optional[int] = ..., reason: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class Provenance(_message.Message):
    __slots__ = ("method", "kernel", "program_version", "computed_at", "cpu_seconds", "confirmations", "double_checked", "spot_checks", "disagreements", "imported")
    METHOD_FIELD_NUMBER: _ClassVar[int]
    KERNEL_FIELD_NUMBER: _ClassVar[int]
    PROGRAM_VERSION_FIELD_NUMBER: _ClassVar[int]
    COMPUTED_AT_FIELD_NUMBER: _ClassVar[int]
    CPU_SECONDS_FIELD_NUMBER: _ClassVar[int]
    CONFIRMATIONS_FIELD_NUMBER: _ClassVar[int]
    DOUBLE_CHECKED_FIELD_NUMBER: _ClassVar[int]
    SPOT_CHECKS_FIELD_NUMBER: _ClassVar[int]
    DISAGREEMENTS_FIELD_NUMBER: _ClassVar[int]
    IMPORTED_FIELD_NUMBER: _ClassVar[int]
    method: str
    kernel: str
    program_version: str
    computed_at: _timestamp_pb2.Timestamp
    cpu_seconds: float
    confirmations: int
    double_checked: bool
    spot_checks: int
    disagreements: int
    imported: bool
    def __init__(self, method: _Optional[str] = ..., kernel: _Optional[str] = ..., program_version: _Optional[str] = ..., computed_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., cpu_seconds: _Optional[float] = ..., confirmations: _Optional[int] = ..., double_checked: bool = ..., spot_checks: _Optional[int] = ..., disagreements: _Optional[int] = ..., imported: bool = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ("units_done", "units_total", "units_per_second", "time_left", "units_in_progress")
    UNITS_DONE_FIELD_NUMBER: _ClassVar[int]
    UNITS_TOTAL_FIELD_NUMBER: _ClassVar[int]
    UNITS_PER_SECOND_FIELD_NUMBER: _ClassVar[int]
    TIME_LEFT_FIELD_NUMBER: _ClassVar[int]
    UNITS_IN_PROGRESS_FIELD_NUMBER: _ClassVar[int]
    units_done: int
    units_total: int
    units_per_second: float
    time_left: _duration_pb2.Duration
    units_in_progress: float
    def __init__(self, units_done: _Optional[int] = ..., units_total: _Optional[int] = ..., units_per_second: _Optional[float] = ..., time_left: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., units_in_progress: _Optional[float] = ...) -> None: ...
