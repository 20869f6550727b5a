"""Plays a display that keeps asking for a note, and says that it is busy. Usage: busy_reader.py NOTE"""

import sys
import time

from client import call

while True:
    call("POST", f"/api/notes/{sys.argv[1]}/poll", reader="Lobby display", busy=True)
    time.sleep(0.2)
