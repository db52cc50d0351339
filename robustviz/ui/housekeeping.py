"""Forgets visitors who have left, and hands their memory back to the system.

Streamlit keeps a closed session for `server.disconnectedSessionTTL`, so that a dropped connection
loses nothing. But it clears expired sessions only when the next one closes: the last class's
uploads would stay in memory for good.
"""

import gc
import sys
import time
from threading import Thread
from types import ModuleType
from typing import Any

import pyarrow as pa
import streamlit as st
from streamlit import runtime

# A sweep stalls the server for about a tenth of a second. It stands in for Streamlit's own
# collection after every run (runner.postScriptGC), which would stall each frame of live training.
SWEEP_SECONDS = 15


@st.cache_resource(show_spinner=False)
def start_sweeping() -> None:
    # No public call clears them. Under AppTest the runtime is a stand-in with no sessions.
    if runtime.exists() and type(runtime.get_instance()) is runtime.Runtime:
        Thread(target=_sweep, args=[runtime.get_instance()._session_mgr], daemon=True).start()


def _sweep(sessions: Any) -> None:
    while True:
        time.sleep(SWEEP_SECONDS)
        with sessions._storage_lock:
            expired = sessions._session_storage._cache.expire()
        # Streamlit's main loop still refers to the latest session, and __main__ to the variables
        # of the latest page, so dropping them is not enough.
        for _, gone in expired:
            gone.session.session_state.clear()
            gone.session.shutdown()
        if expired and not sessions.list_active_sessions():
            sys.modules["__main__"] = ModuleType("__main__")
        gc.collect()
        pa.system_memory_pool().release_unused()  # trims the C heap, which NumPy and torch use too
