#include <event.h>
#include <stdio.h>

static void fire(evutil_socket_t number, short what, void *buffer)
{
    evbuffer_add_printf(buffer, "%d %d %.1f\n", number, what, what / 2.0);
}

int main(void)
{
    struct event_base *base = event_base_new();
    struct evbuffer *buffer = evbuffer_new();
    struct event *event = event_new(base, -1, 0, fire, buffer);
    for (int what = EV_READ; what <= EV_WRITE; what *= 2) {
        event_active(event, what, 0);
        event_base_dispatch(base);
    }
    event_free(event);
    event_base_free(base);
    return evbuffer_write(buffer, 1) <= 0;
}
