/* The ways in that are an overlay's guards. */
// nvgen: file name=Way

// nvgen: scoped
double way_guard(void (*action)(void), double value, const char *text)
{
    action();
    return value + 1;
}

// nvgen: args=value,text
double way_guard_args(void (*action)(void), double value, const char *text)
{
    action();
    return value + 1;
}
