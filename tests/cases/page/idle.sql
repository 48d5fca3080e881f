-- One step on two GPUs. Times are in µs here. The host loads for 30 while nothing runs, and then waits for 19.
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
CREATE TABLE NVTX_EVENTS (start, end, text, eventType DEFAULT 59, globalTid DEFAULT 16777217, domainId DEFAULT 0,
    rangeId, category, endGlobalTid, textId);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, correlationId, nameId, globalTid DEFAULT 16777217);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, correlationId, demangledName, deviceId, streamId DEFAULT 7, globalPid DEFAULT 16777216);
INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'cudaStreamSynchronize_v3020'),
    (3, 'void gemm<Tile>(float *)'), (4, 'ncclDevKernel_AllReduce(Args)'), (5, '<img src=x>');
INSERT INTO NVTX_EVENTS (start, end, text) VALUES (20, 75, 'step'), (20, 50, 'load'), (50, 75, 'solve');
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end, correlationId, nameId) VALUES
    (0, 1, 1, 1), (1, 2, 2, 1), (51, 52, 3, 1), (52, 53, 4, 1), (53, 54, 5, 1), (54, 55, 6, 1), (56, 75, 7, 2);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, correlationId, demangledName, deviceId) VALUES
    (15, 20, 1, 5, 0), (15, 20, 2, 5, 1), (55, 65, 3, 3, 0), (55, 65, 4, 3, 1), (65, 75, 5, 4, 0), (65, 67, 6, 4, 1);
UPDATE NVTX_EVENTS SET start = 1000 * start, end = 1000 * end;
UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET start = 1000 * start, end = 1000 * end;
UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = 1000 * start, end = 1000 * end;
