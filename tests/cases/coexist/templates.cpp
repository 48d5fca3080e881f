#include <nvgen.hpp>

// nvgen: file name=Z
// nvgen: args=zz_n,zz_p begin=zz_job(*zz_p) bytes=zz_n
template <class zz_t> zz_t zz_take(zz_t zz_n, const zz_t *zz_p)
{
    return zz_n - *zz_p;
}

// nvgen: end=zz_job(zz_p[zz_n]) when="*zz_p > 0"
template <class zz_t> zz_t zz_give(long zz_n, const zz_t *zz_p) noexcept
{
    return zz_p[zz_n - 1] - 1;
}

int main()
{
    const nvgen::scoped_range zz_a("H", NVGEN_LEVEL_API, "a");
    const nvgen::unique_range zz_b("H", NVGEN_LEVEL_API, "b");
    const int zz_one = 1;
    return zz_take(zz_one, &zz_one) ? 1 : zz_give(1, &zz_one);
}
