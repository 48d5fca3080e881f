#pragma once

static inline int is_many(int count)
{
    return count > 1;
}
