#include <lzma.h>
#include <stdio.h>

int main(void)
{
    uint8_t text[] = "a chain, a chain, a Markov chain", packed[256], back[64];
    size_t size = 0, used = 0, length = 0;
    uint64_t limit = UINT64_MAX;
    if (lzma_easy_buffer_encode(1, LZMA_CHECK_CRC64, NULL, text, sizeof text, packed, &size, 256) ||
        lzma_stream_buffer_decode(&limit, 0, NULL, packed, &used, size, back, &length, 64))
        return 1;
    printf("%zu %lx %s\n", size, lzma_crc64(packed, size, 0), back);
}
