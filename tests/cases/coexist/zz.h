/* A library with every kind of generated text. It is C and C++, and clean under any warning. */
// nvgen: file name=Z
#ifdef __cplusplus
extern "C" {
#endif
enum zz_sort { ZZ_ONE, ZZ_TWO };
int zz_ask(int zz_n); // nvgen: level=all
// nvgen: scoped
int zz_plain(int zz_n);
// nvgen: args=zz_n,zz_x,zz_s,zz_e,zz_m(zz_ask(zz_n)) begin=zz_job(zz_n) when="zz_n > 0"
int zz_open(int zz_n, double zz_x, const char *zz_s, enum zz_sort zz_e);
// nvgen: end=zz_job(zz_n)
int zz_close(int zz_n);
// nvgen: args=zz_m(zz_ask(zz_n))
int zz_many(int zz_n, ...);
#ifdef __cplusplus
}
#endif
