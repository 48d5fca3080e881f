#include <array>
#include <cstdio>
#include <nanoflann.hpp>
#include <vector>

struct Cloud {
    std::vector<std::array<double, 3>> points;
    size_t kdtree_get_point_count() const { return points.size(); }
    double kdtree_get_pt(size_t index, size_t axis) const { return points[index][axis]; }
    template <class Box> bool kdtree_get_bbox(Box &) const { return false; }
};

int main()
{
    Cloud cloud;
    for (int i = 0; i < 100; i++)
        cloud.points.push_back({i * 7 % 13 + 0.0, i * 5 % 11 + 0.0, i / 10.0});
    using Metric = nanoflann::L2_Simple_Adaptor<double, Cloud>;
    nanoflann::KDTreeSingleIndexAdaptor<Metric, Cloud, 3> tree(3, cloud);
    const double query[] = {4, 4, 4};
    uint32_t nearest[2];
    double distances[2];
    tree.knnSearch(query, 2, nearest, distances);
    std::printf("%u %g\n", nearest[0], distances[1]);
}
