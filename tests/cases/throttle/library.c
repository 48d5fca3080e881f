/* Functions that take so many ns by the clock of staged.c. */
void pass_time(long ns);

void k_leaf(long ns)
{
    pass_time(ns);
}

void k_other(long ns)
{
    pass_time(ns);
}

void k_around(void (*work)(void))
{
    work();
    pass_time(0);
}
