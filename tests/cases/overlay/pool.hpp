// Payloads and spans in templates.
// nvgen: file name=Pool
#pragma once
#include <string>

enum class Mode { Fast, Exact = -5 };

template <class T> class pool
{
public:
    // nvgen: args=count,mode,name,held(held),bytes(count * sizeof(T))
    void fill(int count, Mode mode, const char *name);
    // nvgen: args=*
    template <class... More> void any(T value, double, const char *buffer, More...)
    {
        (void)value, (void)buffer;
    }
    // nvgen: begin=block(*out) bytes=size when="size > 0"
    void take(T **out, int size)
    {
        *out++ = &cells[0];
        while (size > 0)
            size--;
    }
    // nvgen: end=block(cell)
    void give(T *cell, bool fails)
    {
        if (fails)
            throw cell; // NOLINT(cert-err09-cpp,cert-err61-cpp)
    }
    // nvgen: begin=job(id)
    void start(int id) { (void)id; }
    // nvgen: end=job(ids, count) when="$i == *which" level=all
    void wait(const int *ids, int count, int *which) { *which = ids[0] ? count - 1 : 0; }

private:
    T cells[1];
    long held = 7;
};

template <class T> void pool<T>::fill(int renamed, Mode, const char *)
{
    held += renamed;
}
