"""sender.py scheduler|terminal COMMAND...: signals a job that ends in receiver.c, and checks what came.

nvgen sends signals on in their order, so once a last one has come, no duplicate is still on its way.
"""
import ctypes
import fcntl
import glob
import os
import pty
import signal
import subprocess
import sys
import termios

NAMES = "HUP INT QUIT USR1 USR2 ALRM TERM URG XCPU WINCH PWR RTMIN RTMIN RTMIN"
SIGNALS = [getattr(signal, "SIG" + name) for name in NAMES.split()]
command = sys.argv[2:]


def expect(job, numbers, value=0):
    got = sorted(job.stdout.readline() for _ in numbers)
    wanted = sorted(b"%d %d\n" % (number, value) for number in numbers)
    assert got == wanted, (got, wanted)


def expect_no_more(job):
    ctypes.CDLL(None).sigqueue(job.pid, signal.SIGRTMAX, ctypes.c_void_p(42))
    expect(job, [signal.SIGRTMAX], 42)


def family(pid):
    found = [pid]
    for path in glob.glob(f"/proc/{pid}/task/*/children"):
        with open(path) as children:
            found += [member for child in children.read().split() for member in family(int(child))]
    return found


def scheduler():
    job = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
    assert job.stdout.readline() == b"ready\n"
    expect_no_more(job)
    everyone = family(job.pid)
    for targets in [job.pid], [-job.pid], everyone, everyone[::-1]:
        for numbers in SIGNALS + [signal.SIGCONT], [signal.SIGTSTP] if targets == [job.pid] else []:
            for number in numbers:
                for target in targets:
                    os.kill(target, number)
            expect(job, numbers)
            expect_no_more(job)
    job.stdin.close()
    print("status", job.wait())


def terminal():
    """Acts as a shell does for a job in the foreground."""
    keyboard, device = pty.openpty()
    os.setsid()
    fcntl.ioctl(device, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGHUP, lambda *_: None)

    def take_terminal():
        os.setpgid(0, 0)
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        os.tcsetpgrp(0, os.getpid())
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)

    job = subprocess.Popen(command, stdin=device, stdout=subprocess.PIPE, preexec_fn=take_terminal)
    assert job.stdout.readline() == b"ready\n"
    for stop, target in (lambda: os.write(keyboard, b"\x1a"), -job.pid), (lambda: job.send_signal(signal.SIGTSTP), job.pid):
        stop()
        assert os.WSTOPSIG(os.waitpid(job.pid, os.WUNTRACED)[1]) == signal.SIGTSTP
        os.kill(target, signal.SIGCONT)
        expect(job, [signal.SIGCONT])
        expect_no_more(job)
    os.write(keyboard, b"typed\n")
    assert job.stdout.readline() == b"typed\n"
    os.write(keyboard, b"\x03")
    expect(job, [signal.SIGINT])
    expect_no_more(job)
    os.write(keyboard, b"\x04")
    print("status", job.wait(), flush=True)


signal.alarm(120)
{"scheduler": scheduler, "terminal": terminal}[sys.argv[1]]()
