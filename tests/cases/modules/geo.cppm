// The primary interface.
module;
#include <stddef.h>
export module geo;
export import :shapes;

// nvgen: file name=Geo

export namespace geo {
struct mesh {
    size_t cells;
    int refine(int n); // nvgen: args=n,cells
};
}

// nvgen: args=n
export template <class T> T total(T n)
{
    T sum = 0;
    // nvgen: phase add
    while (n)
        sum += n--;
    return sum;
}

export {
// nvgen: begin=job(id)
inline void start(int id) { (void)id; }
// nvgen: end=job(id)
void finish(int id) { (void)id; }
#include "extra.hpp"
}
