#include "report/read/export_tallies.h"

#include "report/read/kernel_names.h"

#include <sys/param.h>

struct entry {
    struct gpu_work work;
    uint64_t counted_events; /* how many had come when it last counted one, that one included */
};

/* Each figure of a device has the time until which the operations so far have covered it. */
struct device {
    struct device_time time;
    int64_t busy_until, compute_until, communication_until, copy_until;
};

static void add_cost(struct gpu_cost *cost, const struct export_event *event)
{
    cost->ns += (uint64_t)(event->end - event->start);
    cost->ops++;
}

static struct entry *entry_in(struct tallies *tallies, gpu_works *list, const char *name,
                              const char *device)
{
    void **slot = map_slot_by_numbers(&tallies->entries, "%p %p %p", (void *)list,
                                      (const void *)name, (const void *)device);
    struct entry *entry = *slot;
    if (!entry) {
        entry = *slot = NEW(struct entry);
        entry->work = (struct gpu_work){.name = name, .device = device};
        push(list, &entry->work);
    }
    return entry;
}

/* Adds the event to its entry in the list, and returns false if that has had it already. */
static bool add_to(struct tallies *tallies, gpu_works *list, const char *name,
                   const struct export_event *event, bool is_own)
{
    struct entry *entry = entry_in(tallies, list, name, event->device);
    if (is_own)
        add_cost(&entry->work.own, event);
    if (entry->counted_events > tallies->events)
        return false;
    entry->counted_events = tallies->events + 1;
    add_cost(&entry->work.cost, event);
    return true;
}

void charge_range(struct tallies *tallies, struct node *node, const struct export_event *event,
                  bool is_own)
{
    for (; node; node = node->whole) {
        struct range *range = node->range;
        if (event->call) {
            add_to(tallies, &range->cuda_calls, event->call, event, is_own);
            continue;
        }
        add_cost(&node->cost.gpu, event);
        if (add_to(tallies, &range->kernels, event->work, event, is_own))
            add_cost(&range->cost.gpu, event);
        if (is_own) {
            add_cost(&node->cost.own_gpu, event);
            add_cost(&range->cost.own_gpu, event);
        }
    }
}

void charge_run(struct tallies *tallies, struct profile *part, const struct export_event *event,
                bool is_outside)
{
    for (; part; part = part->whole) {
        if (event->call) {
            add_to(tallies, &part->cuda_calls, event->call, event, is_outside);
            continue;
        }
        add_cost(&part->gpu, event);
        add_to(tallies, &part->devices, NULL, event, is_outside);
        add_to(tallies, &part->kernels, event->work, event, is_outside);
        if (is_outside)
            add_cost(&part->gpu_outside, event);
    }
    tallies->events++;
}

static void cover(uint64_t *ns, int64_t *until, const struct export_event *event)
{
    if (event->end <= *until)
        return;
    *ns += (uint64_t)(event->end - MAX(event->start, *until));
    *until = event->end;
}

static bool is_communication(struct tallies *tallies, const char *kernel)
{
    void **slot = map_slot_by_numbers(&tallies->is_communication, "%p", (const void *)kernel);
    if (!*slot)
        *(bool *)(*slot = NEW(bool)) = is_nccl_kernel(kernel);
    return *(bool *)*slot;
}

static struct device *device_in(struct tallies *tallies, struct profile *part,
                                const struct export_event *event)
{
    struct gpu_work *all = &entry_in(tallies, &part->devices, NULL, event->device)->work;
    if (!all->time) {
        struct device *device = NEW(struct device);
        *device = (struct device){{0}, event->start, event->start, event->start, event->start};
        all->time = &device->time;
    }
    return (struct device *)all->time;
}

void occupy_device(struct tallies *tallies, struct profile *part, const struct export_event *event)
{
    for (; part; part = part->whole) {
        struct device *device = device_in(tallies, part, event);
        struct device_time *time = &device->time;
        time->idle_ns += (uint64_t)MAX(event->start - device->busy_until, 0);
        cover(&time->busy_ns, &device->busy_until, event);
        if (event->is_copy)
            cover(&time->copy_ns, &device->copy_until, event);
        else if (is_communication(tallies, event->work))
            cover(&time->communication_ns, &device->communication_until, event);
        else
            cover(&time->compute_ns, &device->compute_until, event);
        time->exposed_ns = time->busy_ns - time->compute_ns;
    }
}

static void finish_kernels(gpu_works kernels, const struct map *short_names)
{
    each (kernel, kernels)
        (*kernel)->short_name = map_get(short_names, (*kernel)->name);
    sort_works(kernels);
}

static void finish_part(struct profile *part, const struct map *short_names)
{
    sort_works(part->devices);
    sort_works(part->cuda_calls);
    finish_kernels(part->kernels, short_names);
    each (range, part->ranges) {
        sort_works((*range)->cuda_calls);
        finish_kernels((*range)->kernels, short_names);
    }
}

void finish_tallies(struct profile *profile)
{
    strings names = {0};
    each (kernel, profile->kernels)
        push(&names, (*kernel)->name);
    struct map short_names = short_kernel_names(names);
    finish_part(profile, &short_names);
    each (part, profile->parts)
        finish_part(*part, &short_names);
}
