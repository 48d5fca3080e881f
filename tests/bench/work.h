/* The functions whose calls are counted. */
#ifdef __cplusplus
extern "C" {
#endif

struct work_big {
    long values[8];
};

long work_one(long a);
long work_five(long a, long b, long c, long d, long e);
struct work_big work_big(long a);
long work_variadic(long a, ...);

#ifdef __cplusplus
}
#endif
