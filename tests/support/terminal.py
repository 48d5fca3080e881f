"""terminal.py WIDTH [--interrupt-at TEXT] COMMAND...: runs it on a terminal, and prints the screen."""
import fcntl
import os
import pty
import signal
import struct
import sys
import termios

width, command = int(sys.argv[1]), sys.argv[2:]
trigger = None
if command[0] == "--interrupt-at":
    trigger, command = command[1].encode(), command[2:]

child, terminal = pty.fork()
if child == 0:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
    os.environ.pop("COLUMNS", None)
    os.execvp(command[0], command)

screen = b""
try:
    while data := os.read(terminal, 4096):
        screen += data
        if trigger and trigger in screen:
            trigger = None
            os.write(terminal, b"\x03")
except OSError:  # the command has closed its side
    pass
sys.stdout.buffer.write(screen.replace(b"\r\n", b"\n"))
sys.stdout.buffer.write(b"status %d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
