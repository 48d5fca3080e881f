// nvgen: file name=Pool
#include <stddef.h>

enum pool_mode { POOL_BACK = -1, POOL_FAST = 1, POOL_QUICK = 1 };
struct pool_box {
    int width, height;
};

/* Counts how often an expression is evaluated, and spoils errno. */
int pool_count(int value); // nvgen: scoped level=user

// nvgen: args=tag, size, mode, area(box.width * box.height), $5, ratio,counted(pool_count(3))
int pool_plan(const char *tag, size_t size, enum pool_mode mode, struct pool_box box, short,
              float ratio);
// nvgen: args=*
void pool_all(const char *text, struct pool_box box, double scale, _Bool flag);
// nvgen: args=format,last,unit("m") begin=note(result) when="result > 0"
int pool_log(int a, int b, int c, int d, int e, int f, int g, int h, long last, const char *format,
             ...);

// nvgen: begin=buffer(result) bytes=size
void *pool_alloc(size_t size);
// nvgen: end=buffer(p) begin=buffer(result) bytes="size * 2"
void *pool_grow(void *p, size_t size);
// nvgen: end=buffer(p) domain=Elsewhere
void pool_free(void *p);

// nvgen: begin=job(*ticket) when="result == 0" category=jobs
int pool_submit(int *ticket, int wanted);
// nvgen: end=job(tickets, count) when="result < 0 || $i == result"
int pool_wait(int *tickets, int count, int which);
// nvgen: end=job(ticket)
void pool_finish(int ticket, void (*meanwhile)(void));
