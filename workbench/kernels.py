"""How the analyses and walks are compiled. The engine has its own rules, in `engine/jit.py`."""

from typing import Any

from numba import njit

INLINE: Any = {"error_model": "numpy", "forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}

kernel = njit(cache=True, nogil=True, error_model="numpy")  # for Python to call
inner = njit(**INLINE)  # written into the kernel that calls it
tight = njit(**INLINE | {"_nrt": False})  # and, as it allocates nothing, without the cost of counting references
