"""Writes the C source of truegreen._raw, in cffi's API mode: emit_extension.py OUTPUT."""

import sys
from pathlib import Path

from cffi import FFI

here = Path(__file__).parent
ffi = FFI()
ffi.cdef((here / "declarations.cdef").read_text())
ffi.cdef("bool borrow_observations(uintptr_t tuple, tg_observation *out);")
ffi.set_source("truegreen._raw", (here / "observations.inc").read_text())
ffi.emit_c_code(sys.argv[1])
