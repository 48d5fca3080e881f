#include <cstdio>
#include <tree.hpp>

int main()
{
    using Tree = tree::KdTree<float, 3>;
    std::vector<Tree::Point> points;
    points.reserve(100000);
    for (int i = 0; i < 100000; i++)
        points.push_back({float(i % 101), float(i % 103), float(i % 107)});

    const Tree tree(points);
    size_t found = 0;
    for (size_t i = 0; i < tree.size(); i += 100)
        found += tree.within(points[i], 5).size();
    std::printf("%zu neighbours\n", found);
}
