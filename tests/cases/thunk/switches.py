"""Two greenlets switch away under the thunk, from the same place on the stack."""
import ctypes

import greenlet

library = ctypes.PyDLL("./libenter.so")
main = greenlet.getcurrent()
back = ctypes.PYFUNCTYPE(ctypes.c_long, ctypes.c_long)(main.switch)


def run(enter):
    return enter(back, ctypes.c_long(0))


first, second = greenlet.greenlet(run), greenlet.greenlet(run)
first.switch(library.enter_and_double)
second.switch(library.enter_and_negate)
print(first.switch(10), second.switch(20))
