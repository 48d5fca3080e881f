"""Uses pages in Chromium as stdin says, and prints what the steps say and any error of a page's.

Lines of JavaScript run in the page, with driver.js. Between them, these act as a user does:

    @open FILE[#...]     @reload     @back     @dark
    @screen WIDTH[xHEIGHT] [touch]   @screenshot FILE
    @click ELEMENT       @tap ELEMENT          @keys KEY...
"""
import base64
import json
import os
import pathlib
import re
import signal
import subprocess
import sys

KEY_CODES = {"Enter": 13, "Tab": 9, "Escape": 27, "Backspace": 8, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
SHIFT = 8


class Browser:
    def __init__(self):
        # The DevTools protocol goes over descriptors 3 and 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >browser.log 2>&1', "sh", "--headless", "--no-sandbox",
             "--disable-gpu", "--disable-background-networking", "--remote-debugging-pipe",
             f"--user-data-dir={os.getcwd()}/browser", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread, self.events, self.session = b"", [], {}

    def start(self):
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Page.addScriptToEvaluateOnNewDocument", source=pathlib.Path(__file__).with_name("driver.js").read_text())
        self.screen("1200")

    def receive(self):
        while b"\0" not in self.unread:
            self.unread += self.process.stdout.read(1 << 16) or sys.exit(pathlib.Path("browser.log").read_text())
        message, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(message)
        self.events.append(message.get("method"))
        return message

    def call(self, method, **params):
        self.process.stdin.write(json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode() + b"\0")
        while "id" not in (message := self.receive()):
            pass
        return message["result"] if "result" in message else sys.exit(f"{method}: {message}")

    def load(self, method, **params):
        self.events.clear()
        self.call(method, **params)
        while "Page.loadEventFired" not in self.events:
            self.receive()

    def evaluate(self, code):
        answer = self.call("Runtime.evaluate", expression=code, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            print("ERROR", answer["result"].get("description"))
        return answer["result"].get("value")

    def open(self, address):
        self.load("Page.navigate", url="about:blank")
        self.load("Page.navigate", url=f"{pathlib.Path.cwd().as_uri()}/{address}")

    def reload(self, _):
        self.load("Page.reload")

    def back(self, _):
        self.evaluate('new Promise(done => { addEventListener("popstate", () => done()); history.back(); })')

    def dark(self, _):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])

    def screen(self, words):
        size, *touch = words.split()
        width, _, height = size.partition("x")
        self.call("Emulation.setDeviceMetricsOverride", width=int(width), height=int(height or 900), deviceScaleFactor=1, mobile=bool(touch))
        self.call("Emulation.setTouchEmulationEnabled", enabled=bool(touch))

    def screenshot(self, name):
        pathlib.Path(name).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def point_at(self, element):
        return self.evaluate(f"drawn().then(() => middle({element}))")

    def click(self, element):
        point = self.point_at(element)
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)

    def tap(self, element):
        point = self.point_at(element)
        self.evaluate('void (window.tapped = new Promise(done => addEventListener("click", () => done())))')
        self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.evaluate("tapped")

    def keys(self, keys):
        for key in keys.split():
            modifiers, key = (SHIFT, key[6:]) if key.startswith("Shift+") else (0, key)
            text = key if len(key) == 1 else "\r" if key == "Enter" else ""
            for kind in "keyDown", "keyUp":
                self.call("Input.dispatchKeyEvent", type=kind, key=key, text=text, modifiers=modifiers,
                          windowsVirtualKeyCode=KEY_CODES.get(key, 0))


signal.signal(signal.SIGALRM, lambda *_: sys.exit("the browser did not answer"))
signal.alarm(120)
browser = Browser()
try:
    browser.start()
    for step in filter(str.strip, re.split(r"^(@.*)$", sys.stdin.read(), flags=re.M)):
        if step.startswith("@"):
            action, _, argument = step[1:].partition(" ")
            getattr(browser, action)(argument)
        else:
            browser.evaluate(f"{{{step}\n}}")
        for line in browser.evaluate("said.splice(0)") if "Page.loadEventFired" in browser.events else []:
            print(line)
finally:
    browser.process.stdin.close()  # which makes it tidy up and end
    try:
        browser.process.wait(30)
    finally:
        browser.process.kill()
