-- The export of docs/idle-gpu.md: 100 steps of a training loop, each of which loads for @load microseconds.
-- It follows schema.sql. The times below are in microseconds from the end of a step's loading.
INSERT INTO StringIds VALUES (1, 'cudaMemcpyAsync_v3020'), (2, 'cudaLaunchKernel_v7000'), (3, 'cudaStreamSynchronize_v3020'),
    (4, 'void gemm<float>(const float *, const float *, float *)'), (5, 'softmax(float *, int)'), (6, 'gemm_backward(float *)');
DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME;
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, streamId, correlationId, globalPid, copyKind);
CREATE TEMP TABLE steps AS
    SELECT 10 * value AS id, value * (@load + 12300) + @load AS t, 7 << 24 AS pid, 0x7000007 AS tid FROM generate_series(0, 99);

WITH ranges (label, start, end) AS (VALUES ('step', -@load, 12280), ('load_batch', 10 - @load, 0), ('upload', 0, 450),
    ('forward', 450, 550), ('backward', 550, 650), ('log_loss', 650, 12200))
INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid)
    SELECT 1000 * (t + start), 1000 * (t + end), 59, label, tid FROM steps, ranges;

WITH calls (n, name, start, end) AS (VALUES (1, 1, 10, 440), (2, 2, 460, 468), (3, 2, 500, 507), (4, 2, 560, 569), (5, 3, 660, 12090))
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT 1000 * (t + start), 1000 * (t + end), tid, id + n, name FROM steps, calls;

INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY SELECT 1000 * (t + 30), 1000 * (t + 430), 0, 7, id + 1, pid, 1 FROM steps;

WITH kernels (n, name, start, end) AS (VALUES (2, 4, 480, 4480), (3, 5, 4480, 5080), (4, 6, 5080, 12080))
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId, globalPid, demangledName)
    SELECT 1000 * (t + start), 1000 * (t + end), 0, 7, id + n, pid, name FROM steps, kernels;
