#include <stdio.h>
#include <zstd.h>

int main(void)
{
    char text[] = "a frame, a frame, a frame, a frame, a standard frame", packed[256], back[64];
    ZSTD_bounds levels = ZSTD_cParam_getBounds(ZSTD_c_compressionLevel);
    for (int level = 1; level < levels.upperBound; level += 7) {
        size_t size = ZSTD_compress(packed, sizeof packed, text, sizeof text, level);
        if (ZSTD_isError(ZSTD_decompress(back, sizeof back, packed, size)))
            return 1;
        printf("%zu %s\n", size, back);
    }
    puts(ZSTD_getErrorName(ZSTD_decompress(back, sizeof back, text, sizeof text)));
}
