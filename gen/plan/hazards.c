#include "plan/hazards.h"

#include "base/text.h"

#include <limits.h>

/* Compilers know these by name, so headers need not mark them. */
static const char returning_twice[] =
    "setjmp _setjmp sigsetjmp __sigsetjmp vfork __vfork savectx getcontext swapcontext";
static const char looking_at_caller[] =
    "dlopen dlmopen dlsym dlvsym mcount backtrace dl_iterate_phdr";

static const struct {
    enum reason_kind reason;
    const char *names;
} of_exports[] = {
    {REASON_RETURNS_TWICE,
     "*_setjmp *_sigsetjmp __sigsetjmp_cancel *_getcontext *_vfork _ITM_beginTransaction"},
    {REASON_SWITCHES_STACKS,
     "longjmp _longjmp siglongjmp __longjmp_chk setcontext makecontext *_setcontext *_swapcontext "
     "*_makecontext *_fcontext coro_transfer co_switch acosw clone __clone syscall sigreturn "
     "__morestack* __splitstack_* crosscall* _cgo_*"},
    {REASON_LOOKS_AT_CALLER,
     "_Unwind_* unw_* __unw_* _Ux86_64_* _ULx86_64_* _Uaarch64_* _ULaarch64_* __libunwind_* "
     "__gxx_personality_* __gcc_personality_* __cyg_profile_func_* _mcount __backtrace _dl_* "
     "__asan_* __hwasan_* __lsan_* __msan_* __tsan_* __ubsan_* __sanitizer_* __interceptor_* "
     "backtrace_full backtrace_simple backtrace_print"},
    {REASON_CONVENTION,
     "_ZGV* __fentry__ __tls_get_addr* __chkstk* ___chkstk* *_probestack __x86_indirect_* "
     "__x86_return_thunk __llvm_retpoline_* __sse_savms64* __sse_resms64* __avx_savms64* "
     "__avx_resms64* __aarch64_* __arm_* __regcall* __svml_* __intel_* $s* $S* swift_* stg_* "
     "caml_call_gc caml_c_call* caml_alloc1 caml_alloc2 caml_alloc3 caml_allocN"},
    {REASON_START_UP, "_init _fini _start main __libc_start_main __gmon_start__"},
    {REASON_ALLOCATOR,
     "malloc calloc realloc free memalign posix_memalign aligned_alloc valloc pvalloc _Znwm* "
     "_Znam* _ZdlPv* _ZdaPv*"},
    {REASON_THREAD_LOCAL_SET_UP, "_ZTH* _ZTW*"}};

static bool fits(const char *pattern, size_t length, const char *name)
{
    size_t size = strlen(name);
    if (*pattern == '*')
        return size >= length - 1 &&
               memcmp(name + size - (length - 1), pattern + 1, length - 1) == 0;
    if (pattern[length - 1] == '*')
        return strncmp(name, pattern, length - 1) == 0;
    return size == length && memcmp(name, pattern, length) == 0;
}

/* Most names can be ruled out by their first and their last character. */
struct ends {
    const char *names;
    bool first[UCHAR_MAX + 1], last[UCHAR_MAX + 1];
};

static const struct ends *ends_of(const char *names)
{
    static _Thread_local LIST(struct ends) known;
    each (ends, known)
        if (ends->names == names)
            return ends;
    struct ends ends = {.names = names};
    strings words = split(names, " ");
    each (word, words)
        if (**word == '*')
            ends.last[(unsigned char)(*word)[strlen(*word) - 1]] = true;
        else
            ends.first[(unsigned char)**word] = true;
    push(&known, ends);
    return &known.items[known.count - 1];
}

bool is_among(const char *names, const char *name)
{
    const struct ends *ends = ends_of(names);
    if (!*name ||
        !(ends->first[(unsigned char)*name] || ends->last[(unsigned char)name[strlen(name) - 1]]))
        return false;
    for (const char *at = names; *at; at += *at == ' ') {
        size_t length = (size_t)(strchrnul(at, ' ') - at);
        if ((*at == *name || *at == '*') && fits(at, length, name))
            return true;
        at += length;
    }
    return false;
}

const char *frame_hazard(const char *symbol)
{
    if (is_among(returning_twice, symbol))
        return "returns twice";
    return is_among(looking_at_caller, symbol) ? "looks at its caller" : NULL;
}

const struct reason *export_hazard(const char *symbol)
{
    for (size_t i = 0; i < COUNT(of_exports); i++)
        if (is_among(of_exports[i].names, symbol))
            return because(of_exports[i].reason);
    return NULL;
}
