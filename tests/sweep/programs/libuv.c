#include <uv.h>

static void idle(uv_idle_t *handle)
{
    static int turns;
    printf("turn %d\n", ++turns);
    if (turns == 3)
        uv_close((uv_handle_t *)handle, NULL);
}

int main(void)
{
    uv_idle_t handle;
    uv_fs_t request;
    uv_idle_init(uv_default_loop(), &handle);
    uv_idle_start(&handle, idle);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    uv_buf_t buffer = uv_buf_init("written\n", 8);
    printf("%d\n", uv_fs_write(NULL, &request, 1, &buffer, 1, -1, NULL));
    puts(uv_err_name(uv_fs_stat(NULL, &request, "absent", NULL)));
    return uv_loop_close(uv_default_loop());
}
