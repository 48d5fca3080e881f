// Builds a k-d tree, and finds the neighbours of some of its points.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <nanoflann.hpp>
#include <random>
#include <vector>

struct Cloud {
    std::vector<std::array<double, 3>> points;
    size_t kdtree_get_point_count() const { return points.size(); }
    double kdtree_get_pt(size_t index, size_t axis) const { return points[index][axis]; }
    template <class Box> bool kdtree_get_bbox(Box &) const { return false; }
};

int main(int argc, char **argv)
{
    const size_t size = 10000 * (argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 1);
    std::minstd_rand random(size);
    Cloud cloud;
    for (size_t i = 0; i < size; i++)
        cloud.points.push_back({random() / 1e9, random() / 1e9, random() / 1e9});
    using Metric = nanoflann::L2_Simple_Adaptor<double, Cloud>;
    const nanoflann::KDTreeSingleIndexAdaptor<Metric, Cloud, 3> tree(3, cloud);
    double sum = 0;
    for (size_t i = 0; i < size; i += 2) {
        uint32_t nearest[8];
        double distances[8];
        tree.knnSearch(cloud.points[i].data(), 8, nearest, distances);
        sum += distances[7];
    }
    std::printf("%g\n", sum);
}
