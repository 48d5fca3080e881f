/* Ranges and resources as C++11 objects. nvgen.h says what the arguments mean; here a null name
 * gives the enclosing function without its class. */
#ifndef NVGEN_HPP
#define NVGEN_HPP

#include "nvgen.h"
#ifdef NVGEN_SYSTEM_HEADERS
#pragma GCC system_header
#endif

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
        (void)nvgen_token;
    }
#else
    NVGEN_HELPER scoped_range(const char *nvgen_lib, int nvgen_level, const char *nvgen_name,
                              const char *nvgen_function = __builtin_FUNCTION()) noexcept
        : nvgen_token(NVGEN_WHEN_ON(
              nvgen_level, nvgen_ask_named(NVGEN_ASK_OWNED, nvgen_lib, nvgen_name, nvgen_function)))
    {
    }
    NVGEN_EVERYWHERE ~scoped_range()
    {
        nvgen_scope_end(&nvgen_token);
    }
#endif
    scoped_range(const scoped_range &) = delete;
    scoped_range &operator=(const scoped_range &) = delete;
    static void *operator new(size_t) = delete;
    static void *operator new[](size_t) = delete;
    static void operator delete(void *) = delete;
    static void operator delete[](void *) = delete;

private:
    nvgen_word nvgen_token = 0;
};

#ifndef __CUDACC_RTC__
namespace detail
{

/* Owns one of nvgen.h's integers. */
template <class nvgen_releaser> class nvgen_handle
{
public:
    explicit nvgen_handle(uint64_t nvgen_owned = 0) noexcept : nvgen_value(nvgen_owned) {}
    nvgen_handle(nvgen_handle &&nvgen_other) noexcept : nvgen_value(nvgen_other.nvgen_value)
    {
        nvgen_other.nvgen_value = 0;
    }
    nvgen_handle &operator=(nvgen_handle &&nvgen_other) noexcept
    {
        if (this != &nvgen_other) {
            reset();
            nvgen_value = nvgen_other.nvgen_value;
            nvgen_other.nvgen_value = 0;
        }
        return *this;
    }
    ~nvgen_handle() { reset(); }

    /* Ends it now. */
    void reset() noexcept
    {
        if (nvgen_value)
            nvgen_releaser::nvgen_release(nvgen_value);
        nvgen_value = 0;
    }

private:
    uint64_t nvgen_value;
};

struct nvgen_range_releaser {
    static void nvgen_release(uint64_t nvgen_owned) { nvgen_range_end(nvgen_owned); }
};

struct nvgen_resource_releaser {
    static void nvgen_release(uint64_t nvgen_owned) { nvgen_resource_destroy(nvgen_owned); }
};

} // namespace detail

/* May be moved, and end on another thread. */
class unique_range : public detail::nvgen_handle<detail::nvgen_range_releaser>
{
public:
    unique_range() = default;
    unique_range(const char *nvgen_lib, int nvgen_level, const char *nvgen_name,
                 const char *nvgen_function = __builtin_FUNCTION()) noexcept
        : nvgen_handle(
              nvgen_range_start(nvgen_lib, nvgen_level, nvgen_name ? nvgen_name : nvgen_function))
    {
    }
};

/* Gives an address a name in the tool. */
class resource : public detail::nvgen_handle<detail::nvgen_resource_releaser>
{
public:
    resource() = default;
    resource(const char *nvgen_lib, const char *nvgen_name, const void *nvgen_address) noexcept
        : nvgen_handle(nvgen_resource_create(nvgen_lib, nvgen_name, nvgen_address))
    {
    }
};
#endif

} // namespace nvgen

#endif
