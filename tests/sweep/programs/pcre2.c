#include <pcre2.h>
#include <stdio.h>

int main(void)
{
    int error;
    PCRE2_UCHAR out[64];
    PCRE2_SIZE offset, size = sizeof out;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR) "(\\w)=(\\d)", 9, 0, &error, &offset, NULL);
    int count = pcre2_substitute(code, (PCRE2_SPTR) "a=1 b=2 c", 9, 0, PCRE2_SUBSTITUTE_GLOBAL,
                                 NULL, NULL, (PCRE2_SPTR) "$2:$1", 5, out, &size);
    printf("%d %s\n", count, out);
    pcre2_code_free(code);
    return count < 0;
}
