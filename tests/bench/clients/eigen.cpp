// Factors a dense matrix, and moves many small vectors.
#include <Eigen/Dense>
#include <cstdio>
#include <cstdlib>

int main(int argc, char **argv)
{
    const long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1;
    double sum = 0;
    for (long round = 0; round < rounds; round++) {
        Eigen::MatrixXd a(100, 100);
        for (int row = 0; row < a.rows(); row++)
            for (int column = 0; column < a.cols(); column++)
                a(row, column) = 1.0 / (row + column + 1) + (row == column);
        const Eigen::MatrixXd square = a * a.transpose();
        sum += square.llt().solve(Eigen::VectorXd::Ones(100)).norm();
        sum += square.partialPivLu().determinant();

        const Eigen::Matrix3d turn =
            Eigen::AngleAxisd(0.1, Eigen::Vector3d::UnitZ()).toRotationMatrix();
        Eigen::Vector3d point(1, 2, 3);
        for (int i = 0; i < 50000; i++) {
            point = (turn * point + point.cross(Eigen::Vector3d::UnitX())).normalized();
            sum += point.dot(turn.col(0)) + point.norm();
        }
    }
    std::printf("%g\n", sum);
}
