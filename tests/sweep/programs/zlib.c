#include <stdio.h>
#include <zlib.h>

int main(void)
{
    char line[64];
    gzFile file = gzopen("text.gz", "w9");
    for (int i = 0; i < 5; i++)
        gzprintf(file, "%d %s %.2f\n", i, "quarters are", i / 4.0);
    gzclose(file);
    file = gzopen("text.gz", "r");
    while (gzgets(file, line, sizeof line))
        printf("%lx %s", crc32(0, (Bytef *)line, 16), line);
    return gzclose(file);
}
