#include <stdio.h>
import geo;
// nvgen: args=cells(mesh.cells)
void work(geo::mesh &mesh) // NOLINT(misc-use-internal-linkage): static means off by default
{
    start(7);
    const int line = mesh.refine(2), sum = total(4);
    finish(7);
    printf("%d %d %d\n", line, sum, extra(3));
}
static_assert(corners(2) == 6);
int main()
{
    geo::mesh mesh = {1};
    work(mesh);
}
