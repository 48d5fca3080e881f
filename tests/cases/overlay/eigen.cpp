#include <Eigen/Dense>
#include <iostream>

int main()
{
    Eigen::MatrixXd a(12, 12);
    for (int row = 0; row < a.rows(); row++)
        for (int column = 0; column < a.cols(); column++)
            a(row, column) = 1.0 / (row + column + 1) + (row == column);
    const Eigen::MatrixXd square = a * a.transpose();
    const Eigen::VectorXd x = square.llt().solve(Eigen::VectorXd::Ones(12));
    std::cout << x.transpose() << '\n' << x.norm() << '\n';
}
