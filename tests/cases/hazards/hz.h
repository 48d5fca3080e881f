/* Functions that run what they are given, so that a test can do anything under a range. The
 * variadic one goes through the thunk, the others through typed wrappers. */
// nvgen: file name=Hz scoped
#ifdef __cplusplus
extern "C" {
#endif

typedef int hz_action(void *argument);

int hz_call(hz_action *action, void *argument);
int hz_variadic(hz_action *action, void *argument, ...);
int hz_unique(hz_action *action, void *argument); // nvgen: unique domain=Other
int hz_leaf(int value);
int hz_swap_errno(int value);
__attribute__((noreturn)) void hz_quit(int status);

#ifdef __cplusplus
}
#endif
