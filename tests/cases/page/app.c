/* With no argument, a little of everything. With a number, that many levels of ranges. With
 * "threads", a range on each of two threads. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void work(const char *label, unsigned milliseconds)
{
    nvtxRangePushA(label);
    usleep(milliseconds * 1000);
    nvtxRangePop();
}

static nvtxRangeId_t hold(nvtxDomainHandle_t domain, uint64_t bytes)
{
    nvtxEventAttributes_t event = {
        .version = NVTX_VERSION,
        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
        .category = 1,
        .payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
        .payload.ullValue = bytes,
        .messageType = NVTX_MESSAGE_TYPE_ASCII,
        .message.ascii = "Geo::buffer",
    };
    return nvtxDomainRangeStartEx(domain, &event);
}

static void nest(long levels)
{
    for (long i = 1; i < levels; i++)
        nvtxRangePushA("level");
    work("bottom", 50);
    for (long i = 1; i < levels; i++)
        nvtxRangePop();
}

static void *assist(void *name)
{
    nvtxNameOsThreadA((uint32_t)syscall(SYS_gettid), name);
    work("assist", 5);
    work("both", 5);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "threads") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, assist, "<b>worker");
        work("both", 5);
        work("both", 5);
        return pthread_join(thread, NULL);
    }
    if (argc > 1) {
        nest(strtol(argv[1], NULL, 10));
        return 0;
    }
    nvtxDomainHandle_t domain = nvtxDomainCreateA("Geo");
    nvtxDomainNameCategoryA(domain, 1, "memory");
    nvtxRangeId_t outside = hold(domain, 1024);
    nvtxRangePushA("Geo::mesh::refine");
    nvtxDomainRangeEnd(domain, hold(domain, 3072));
    work("Geo::mesh::split", 20);
    work("Geo::mesh::split", 20);
    nvtxRangePop();
    work("Geo::io::write", 20);
    nvtxMarkA("Geo::tick");
    nvtxDomainRangeEnd(domain, outside);
    nvtxDomainRangePop(domain);
    return 0;
}
