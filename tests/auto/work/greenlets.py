# Greenlets copy the C stack. These switch while expat's parser is on it.
import gc
import sys
import xml.parsers.expat

import greenlet


def parse(number):
    def started(name, attributes):
        gc.collect()
        main.switch(f"{number}:{name}")

    parser = xml.parsers.expat.ParserCreate()
    parser.StartElementHandler = started
    parser.Parse("<a>" + "<b/><c/>" * number + "</a>", True)
    return f"{number} is done"


main = greenlet.getcurrent()
parsers = [greenlet.greenlet(lambda number=number: parse(number)) for number in range(1, 6)]
while len(parsers) > 1:
    print(*(parser.switch() for parser in parsers))
    parsers = [parser for parser in parsers if not parser.dead]
parsers[0].throw()
sys.exit(3)
