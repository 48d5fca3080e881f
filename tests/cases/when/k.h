static __inline__ int k_counted(int *count, int value)
{
    ++*count;
    return value;
}

/* nvgen: when=k_counted(counts,n) show=n(k_counted(counts + 1, n)) */
int k_sum(int *counts, int n);
int k_task(int n);          /* nvgen: unique when="n % 2" */
int k_tick(int n, ...);     /* nvgen: mark when="n % 2" */
int k_typed(int n);         /* nvgen: label=::k::hot when="n % 4 == 1" */
int k_variadic(int n, ...); /* nvgen: label=::k::hot when="n % 4 == 3" */
