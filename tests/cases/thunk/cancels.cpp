// One thread is cancelled under the thunk and another exits there. Each must run its destructors.
#include "pass.h"

#include <pthread.h>

static int cleaned;

struct cleanup {
    ~cleanup() { pass_end(++cleaned); }
};

static long be_cancelled(long)
{
    pthread_cancel(pthread_self());
    pthread_testcancel();
    return 0;
}

static long leave(long)
{
    pthread_exit(nullptr);
}

static void *run(void *back)
{
    cleanup each;
    pass_jump(reinterpret_cast<pass_back *>(back), 0);
    return nullptr;
}

int main()
{
    pass_back *const ways[] = {be_cancelled, leave};
    for (pass_back *back : ways) {
        pthread_t thread;
        pthread_create(&thread, nullptr, run, reinterpret_cast<void *>(back));
        pthread_join(thread, nullptr);
    }
    return cleaned != 2;
}
