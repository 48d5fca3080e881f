/* Loads the plugin twice, and fails unless it unloads. Each place runs with its cell empty, and
 * then filled. */
#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    for (int load = 0; load < 2; load++) {
        void *plugin = dlopen("./plugin.so", RTLD_NOW);
        if (!plugin)
            return puts(dlerror()), 1;
        for (int round = 0; round < 4; round++)
            ((void (*)(int))dlsym(plugin, "run"))(round % 2);
        dlclose(plugin);
        if (dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD))
            return puts("the plugin is still loaded"), 1;
    }
    return 0;
}
