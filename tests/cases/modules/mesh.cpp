module geo;
int geo::mesh::refine(int n)
{
    cells += corners(n);
    return __LINE__;
}
