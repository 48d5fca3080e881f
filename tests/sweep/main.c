/* Succeeds if every shared object that its arguments name is loaded. */
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++)
        if (!dlopen(arguments[i], RTLD_NOW | RTLD_NOLOAD)) {
            fprintf(stderr, "%s is not loaded\n", arguments[i]);
            return 1;
        }
    return 0;
}
