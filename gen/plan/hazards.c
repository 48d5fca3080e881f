#include "plan/hazards.h"

#include "base/text.h"

#include <limits.h>

struct hazard {
    const char *reason, *names;
};

/* Compilers know these by name, so headers need not mark them. */
static const struct hazard of_frames[] = {
    {"returns twice",
     "setjmp _setjmp sigsetjmp __sigsetjmp vfork __vfork savectx getcontext swapcontext"},
    {"looks at its caller", "dlopen dlmopen dlsym dlvsym mcount backtrace dl_iterate_phdr"},
    {NULL, NULL}};

static const struct hazard of_exports[] = {
    {"returns twice: no wrapper may stand under it",
     "*_setjmp *_sigsetjmp __sigsetjmp_cancel *_getcontext *_vfork _ITM_beginTransaction"},
    {"switches stacks: no wrapper may stand under it",
     "longjmp _longjmp siglongjmp __longjmp_chk setcontext makecontext *_setcontext *_swapcontext "
     "*_makecontext *_fcontext coro_transfer co_switch acosw clone __clone syscall sigreturn "
     "__morestack* __splitstack_* crosscall* _cgo_*"},
    {"looks at its caller: no wrapper may stand under it",
     "_Unwind_* unw_* __unw_* _Ux86_64_* _ULx86_64_* _Uaarch64_* _ULaarch64_* __libunwind_* "
     "__gxx_personality_* __gcc_personality_* __cyg_profile_func_* _mcount __backtrace _dl_* "
     "__asan_* __hwasan_* __lsan_* __msan_* __tsan_* __ubsan_* __sanitizer_* __interceptor_* "
     "backtrace_full backtrace_simple backtrace_print"},
    {"calling convention: it is not the platform's own",
     "_ZGV* __fentry__ __tls_get_addr* __chkstk* ___chkstk* *_probestack __x86_indirect_* "
     "__x86_return_thunk __llvm_retpoline_* __sse_savms64* __sse_resms64* __avx_savms64* "
     "__avx_resms64* __aarch64_* __arm_* __regcall* __svml_* __intel_* $s* $S* swift_* stg_* "
     "caml_call_gc caml_c_call* caml_alloc1 caml_alloc2 caml_alloc3 caml_allocN"},
    {"start-up: only the loader and the C library call it",
     "_init _fini _start main __libc_start_main __gmon_start__"},
    {"allocator: the loader and the tool need it too; name its header to wrap it",
     "malloc calloc realloc free memalign posix_memalign aligned_alloc valloc pvalloc _Znwm* "
     "_Znam* _ZdlPv* _ZdaPv*"},
    {"thread-local: it sets a variable up", "_ZTH* _ZTW*"},
    {NULL, NULL}};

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

static const char *find_hazard(const struct hazard *hazard, const char *name)
{
    while (hazard->reason && !is_among(hazard->names, name))
        hazard++;
    return hazard->reason;
}

const char *frame_hazard(const char *symbol)
{
    return find_hazard(of_frames, symbol);
}

const char *export_hazard(const char *symbol)
{
    return find_hazard(of_exports, symbol);
}
