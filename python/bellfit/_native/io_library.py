"""The second library, libbellfit-io, which is loaded at its first use."""

import ctypes
import os
from functools import cache

from bellfit._native.library import PATH, load

PROTOTYPES = {
    "options_new": "p",
    "options_free": "p>-",
    "options_set": "ptt",
    "options_set_progress": "ppp>-",
    "option_describe": "ne>t",
    "set_zone": "pt",
    "reader_open": "tppp",
    "reader_open_bytes": "tntppp",
    "reader_free": "p>-",
    "reader_stream": "p>p",
    "reader_read_all": "ppp",
    "report": "ppnppp",
    "plot": "tppnppp",
    "plot_summary": "ppp",
    "save_text": "pt",
}


@cache
def io_lib() -> ctypes.CDLL:
    """It lies beside libbellfit, with the same ending, such as .so.0."""
    folder, name = os.path.split(PATH)
    ending = name[name.index(".so") :] if ".so" in name else ".so"
    return load(os.path.join(folder, f"libbellfit-io{ending}"), "bf_io_", PROTOTYPES)
