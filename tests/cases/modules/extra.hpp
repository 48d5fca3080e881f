inline int extra(int n)
{
    while (n > 1)
        n--;
    return n;
}
