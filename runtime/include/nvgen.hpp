/* Ranges and resources as C++11 objects. nvgen.h says what the arguments mean; here a null name
 * gives the enclosing function without its class. */
#ifndef NVGEN_HPP
#define NVGEN_HPP

#include "nvgen.h"

#include <stddef.h>

namespace nvgen
{

/* On the thread that made it, until it is destroyed. */
class scoped_range
{
public:
#ifdef NVGEN_NO_RANGES
    NVGEN_EVERYWHERE scoped_range(const char *, int, const char *) noexcept {}
    NVGEN_EVERYWHERE ~scoped_range()
    {
        (void)token;
    }
#else
    NVGEN_HELPER scoped_range(const char *lib, int level, const char *name,
                              const char *function = __builtin_FUNCTION()) noexcept
        : token(NVGEN_WHEN_ON(level, nvgen_ask_named(NVGEN_ASK_OWNED, lib, name, function)))
    {
    }
    NVGEN_EVERYWHERE ~scoped_range()
    {
        nvgen_scope_end(&token);
    }
#endif
    scoped_range(const scoped_range &) = delete;
    scoped_range &operator=(const scoped_range &) = delete;
    static void *operator new(size_t) = delete;
    static void *operator new[](size_t) = delete;
    static void operator delete(void *) = delete;
    static void operator delete[](void *) = delete;

private:
    uint64_t token = 0;
};

namespace detail
{

/* Owns one of nvgen.h's integers. */
template <class Releaser> class handle
{
public:
    explicit handle(uint64_t owned = 0) noexcept : value(owned) {}
    handle(handle &&other) noexcept : value(other.value) { other.value = 0; }
    handle &operator=(handle &&other) noexcept
    {
        if (this != &other) {
            reset();
            value = other.value;
            other.value = 0;
        }
        return *this;
    }
    ~handle() { reset(); }

    /* Ends it now. */
    void reset() noexcept
    {
        if (value)
            Releaser::release(value);
        value = 0;
    }

private:
    uint64_t value;
};

struct range_releaser {
    static void release(uint64_t range) { nvgen_range_end(range); }
};

struct resource_releaser {
    static void release(uint64_t resource) { nvgen_resource_destroy(resource); }
};

} // namespace detail

/* May be moved, and end on another thread. */
class unique_range : public detail::handle<detail::range_releaser>
{
public:
    unique_range() = default;
    unique_range(const char *lib, int level, const char *name,
                 const char *function = __builtin_FUNCTION()) noexcept
        : handle(nvgen_range_start(lib, level, name ? name : function))
    {
    }
};

/* Gives an address a name in the tool. */
class resource : public detail::handle<detail::resource_releaser>
{
public:
    resource() = default;
    resource(const char *lib, const char *name, const void *address) noexcept
        : handle(nvgen_resource_create(lib, name, address))
    {
    }
};

} // namespace nvgen

#endif
