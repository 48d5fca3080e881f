export module geo:shapes; /* a partition, with no global fragment */
export constexpr int corners(int n) { int sum = 0; while (n--) sum += 3; return sum; }
