#include <lz4frame.h>
#include <lz4hc.h>
#include <stdio.h>

int main(void)
{
    char text[] = "a match, a match, a match, a match, the longest match", packed[256], back[64];
    for (int level = 3; level <= 12; level += 3) {
        int size = LZ4_compress_HC(text, packed, sizeof text, sizeof packed, level);
        if (LZ4_decompress_safe(packed, back, size, sizeof back) < 0)
            return 1;
        printf("%d %s\n", size, back);
    }
    printf("%zu\n", LZ4F_compressFrame(packed, sizeof packed, text, sizeof text, NULL));
}
