// The compiler, the collector, a worker thread and a child process.
const { execFileSync } = require("child_process");
const { Worker, isMainThread, parentPort } = require("worker_threads");
const zlib = require("zlib");

const text = Array.from({ length: 200000 }, (_, i) => JSON.stringify({ i })).join();
if (isMainThread) {
    console.log(execFileSync("xz", ["-1"], { input: text }).length);
    new Worker(__filename).on("message", console.log);
    process.exitCode = 3;
} else {
    parentPort.postMessage(zlib.inflateSync(zlib.deflateSync(text)).length);
}
