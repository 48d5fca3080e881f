/* A range that such a function opens outlives the call. With a range of nvgen's around the call the
 * two would cross: the wrapper of pushRegion would close the region that has just been opened, and
 * leave its own range open in its place. The names below are those that the three projects
 * document. A function of the user's that calls one of them is not recognized. */
#include "plan/profiling.h"

#include "plan/hazards.h"

static const char c_functions[] =
    "kokkosp_* "
    "roctxRangePush roctxRangePushA roctxRangePop roctxRangeStart roctxRangeStartA roctxRangeStop "
    "roctxMark roctxMarkA "
    "nvtxRangePushA nvtxRangePushW nvtxRangePushEx nvtxRangePushPayload nvtxRangePop "
    "nvtxRangePopPayload nvtxRangeStartA nvtxRangeStartW nvtxRangeStartEx nvtxRangeStartPayload "
    "nvtxRangeEnd nvtxRangeEndPayload nvtxDomainRangePushEx nvtxDomainRangePop "
    "nvtxDomainRangeStartEx nvtxDomainRangeEnd nvtxMarkA nvtxMarkW nvtxMarkEx nvtxMarkPayload "
    "nvtxDomainMarkEx";

/* Kokkos has each of these in both of its namespaces. An allocation is a range until it is freed.
 */
static const char kokkos_hooks[] =
    "pushRegion popRegion beginParallelFor endParallelFor beginParallelReduce endParallelReduce "
    "beginParallelScan endParallelScan beginDeepCopy endDeepCopy beginFence endFence "
    "createProfileSection startSection stopSection destroyProfileSection allocateData "
    "deallocateData markEvent ScopedRegion::* ProfilingSection::* Impl::begin_parallel_* "
    "Impl::end_parallel_*";

static const struct {
    const char *scope, *names;
} cxx_functions[] = {
    {"Kokkos::Tools::", kokkos_hooks},
    {"Kokkos::Profiling::", kokkos_hooks},
    {"nvtx3::", "scoped_range* unique_range* optional_scoped_range* detail::optional_scoped_range* "
                "start_range start_range_in end_range end_range_in mark mark_in"}};

static bool reports_to_tool(const struct function *function)
{
    for (size_t i = 0; i < COUNT(cxx_functions); i++)
        if (starts_with(function->qualified_name, cxx_functions[i].scope))
            return is_among(cxx_functions[i].names,
                            function->qualified_name + strlen(cxx_functions[i].scope));
    each (symbol, function->symbols)
        if (is_among(c_functions, symbol->name))
            return true;
    return is_among(c_functions, function->qualified_name);
}

const struct reason *profiling_obstacle(const struct function *function)
{
    return reports_to_tool(function) || (function->alias_of && reports_to_tool(function->alias_of))
               ? because(REASON_PROFILING)
               : NULL;
}
