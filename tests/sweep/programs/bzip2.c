#include <bzlib.h>
#include <stdio.h>

int main(void)
{
    char text[] = "a block, a block, a sorted block", packed[256], back[64];
    unsigned size = sizeof packed, length = sizeof back;
    if (BZ2_bzBuffToBuffCompress(packed, &size, text, sizeof text, 1, 0, 30) ||
        BZ2_bzBuffToBuffDecompress(back, &length, packed, size, 0, 0))
        return 1;
    printf("%u %s\n", size, back);
    printf("%d\n", BZ2_bzBuffToBuffDecompress(back, &length, packed, size / 2, 0, 0));
}
