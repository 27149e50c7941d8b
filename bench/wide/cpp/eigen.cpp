// Eigen: a blocked matrix product, a Cholesky solution and small fixed-size transforms.
#include <Eigen/Cholesky>

#include "workload.h"

int main(int argc, char **argv) {
  constexpr int n = 160;
  Eigen::MatrixXd a(n, n), gram(n, n);
  Eigen::VectorXd x = Eigen::VectorXd::Ones(n);
  Eigen::Matrix4f turn;
  Eigen::Vector4f point(1, 2, 3, 4);
  for (int i = 0; i < n * n; i++) a(i) = random_fraction() - 0.5;
  for (int i = 0; i < 16; i++) turn(i) = random_fraction() - 0.5;
  for (int round = read_rounds(argc, argv); round > 0; round--) {
    gram.noalias() = a * a.transpose();
    gram.diagonal().array() += round;
    x = gram.llt().solve(x).normalized();
    for (int i = 0; i < 20000; i++) point = (turn * point + Eigen::Vector4f::Constant(x(i % n))).normalized();
  }
  print_digest("solution", x.data(), n * sizeof(double));
  print_digest("point", point.data(), sizeof point);
}
