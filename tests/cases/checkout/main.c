#include <lib/inline.h>
#include <lib/lib.h>
#include <stdio.h>

int main(int count, char **words)
{
    (void)words;
    puts(lib_source(count));
    puts(lib_header(count));
    return 0;
}
