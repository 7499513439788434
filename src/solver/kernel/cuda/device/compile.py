"""Compiles FOLDER/kernels.cu with NVRTC. scripts/generate-ptx fetches that, and runs this."""

import ctypes
import hashlib
import sys
from pathlib import Path

NVRTC = ctypes.CDLL("libnvrtc.so.12")


def output(program: ctypes.c_void_p, kind: str) -> str:
    size = ctypes.c_size_t()
    NVRTC[f"nvrtcGet{kind}Size"](program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value)
    NVRTC[f"nvrtcGet{kind}"](program, text)
    return text.value.decode()


def compile_to_ptx(source: Path) -> str:
    program = ctypes.c_void_p()
    name = source.name.encode()
    NVRTC.nvrtcCreateProgram(ctypes.byref(program), source.read_bytes(), name, 0, None, None)
    options = [b"--gpu-architecture=compute_70", b"--std=c++17", b"-I" + bytes(source.parent)]
    array = (ctypes.c_char_p * len(options))(*options)
    status = NVRTC.nvrtcCompileProgram(program, len(options), array)
    # A warning is a failure too.
    if (log := output(program, "ProgramLog")) or status != 0:
        sys.exit(log or f"NVRTC failed with status {status}")
    return output(program, "PTX")


def main() -> None:
    folder = Path(sys.argv[1])
    # A test compares this digest with the sources, so that the PTX cannot fall behind them.
    sources = b"".join(path.read_bytes() for path in sorted(folder.glob("*.cu*")))
    heading = f"// From scripts/generate-ptx. Sources: {hashlib.sha256(sources).hexdigest()}\n"
    (folder / "kernels.ptx").write_text(heading + compile_to_ptx(folder / "kernels.cu"))


if __name__ == "__main__":
    main()
