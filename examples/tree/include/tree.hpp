// A k-d tree, all in its header.
// nvgen: file name=Tree
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

namespace tree
{

// nvgen: scoped
template <class Real, size_t Dimensions> class KdTree
{
public:
    using Point = std::array<Real, Dimensions>;

    // nvgen: args=points(given.size())
    explicit KdTree(const std::vector<Point> &given) : points(given), order(given.size())
    {
        // nvgen: phase index
        std::iota(order.begin(), order.end(), 0);

        // nvgen: phase build
        for (std::vector<Part> parts{{0, size(), 0}}; !parts.empty();) {
            // nvgen: phase build::split
            std::vector<Part> halves;
            for (const Part &part : parts)
                split(part, halves);
            parts.swap(halves);
        }
    }

    size_t size() const { return points.size(); }

    // The points no farther than `radius` along any axis.
    // nvgen: args=radius
    std::vector<size_t> within(const Point &center, Real radius) const
    {
        std::vector<size_t> found;
        {
            // nvgen: phase search
            const std::vector<Part> leaves = leaves_near(center, radius);
            {
                // nvgen: phase search::leaves
                for (const Part &leaf : leaves)
                    for (size_t i = leaf.begin; i < leaf.end; i++)
                        if (is_near(points[order[i]], center, radius))
                            found.push_back(order[i]);
            }
        }
        // nvgen: phase sort
        std::sort(found.begin(), found.end());
        return found;
    }

private:
    struct Part {
        size_t begin, end, axis;
        bool is_leaf() const { return end - begin <= 16; }
        size_t middle() const { return (begin + end) / 2; }
        Part lower() const { return {begin, middle(), (axis + 1) % Dimensions}; }
        Part upper() const { return {middle(), end, (axis + 1) % Dimensions}; }
    };

    void split(const Part &part, std::vector<Part> &halves)
    {
        if (part.is_leaf())
            return;
        size_t *first = order.data();
        std::nth_element(
            first + part.begin, first + part.middle(), first + part.end,
            [&](size_t a, size_t b) { return points[a][part.axis] < points[b][part.axis]; });
        planes[part.middle()] = points[order[part.middle()]][part.axis];
        halves.insert(halves.end(), {part.lower(), part.upper()});
    }

    std::vector<Part> leaves_near(const Point &center, Real radius) const
    {
        std::vector<Part> leaves;
        for (std::vector<Part> stack{{0, size(), 0}}; !stack.empty();) {
            const Part part = stack.back();
            stack.pop_back();
            if (part.is_leaf()) {
                leaves.push_back(part);
                continue;
            }
            if (center[part.axis] - radius <= planes[part.middle()])
                stack.push_back(part.lower());
            if (center[part.axis] + radius >= planes[part.middle()])
                stack.push_back(part.upper());
        }
        return leaves;
    }

    static bool is_near(const Point &a, const Point &b, Real radius)
    {
        return std::equal(a.begin(), a.end(), b.begin(),
                          [&](Real x, Real y) { return std::max(x - y, y - x) <= radius; });
    }

    std::vector<Point> points;
    std::vector<size_t> order;
    std::vector<Real> planes = std::vector<Real>(points.size());
};

} // namespace tree
