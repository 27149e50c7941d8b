// Builds random expression trees, then evaluates and differentiates them through virtual calls and shared pointers.
#include <memory>

#include "workload.h"

struct Node;
using Tree = std::shared_ptr<const Node>;

struct Node {
  virtual ~Node() = default;
  virtual uint32_t evaluate(const uint32_t *variables) const = 0;
  virtual Tree derive(int variable) const = 0;
};

struct Constant : Node {
  uint32_t value;
  Constant(uint32_t value) : value(value) {}
  uint32_t evaluate(const uint32_t *) const override { return value; }
  Tree derive(int) const override { return std::make_shared<Constant>(0); }
};

struct Variable : Node {
  int index;
  Variable(int index) : index(index) {}
  uint32_t evaluate(const uint32_t *variables) const override { return variables[index]; }
  Tree derive(int variable) const override { return std::make_shared<Constant>(variable == index); }
};

template <char op>
struct Binary : Node {
  Tree left, right;
  Binary(Tree left, Tree right) : left(std::move(left)), right(std::move(right)) {}
  static Tree of(Tree left, Tree right) { return std::make_shared<Binary>(std::move(left), std::move(right)); }
  uint32_t evaluate(const uint32_t *variables) const override {
    uint32_t a = left->evaluate(variables), b = right->evaluate(variables);
    return op == '+' ? a + b : op == '-' ? a - b : a * b;
  }
  Tree derive(int variable) const override {
    Tree a = left->derive(variable), b = right->derive(variable);
    return op == '*' ? Binary<'+'>::of(of(a, right), of(left, b)) : of(a, b);
  }
};

static Tree grow(int depth) {
  uint32_t choice = next_random();
  if (depth == 0) return choice & 4 ? Tree(std::make_shared<Variable>(choice & 3)) : std::make_shared<Constant>(choice);
  Tree left = grow(depth - 1), right = grow(next_random() % depth);
  return (choice % 3 == 0 ? Binary<'+'>::of : choice % 3 == 1 ? Binary<'-'>::of : Binary<'*'>::of)(left, right);
}

int main(int argc, char **argv) {
  uint32_t variables[4] = {1, 2, 3, 4};
  for (int round = read_rounds(argc, argv); round > 0; round--) {
    Tree tree = grow(14), slope = tree->derive(0)->derive(1);
    for (int i = 0; i < 24; i++) variables[i & 3] += tree->evaluate(variables) ^ slope->evaluate(variables) >> 3;
  }
  print_digest("variables", variables, sizeof variables);
}
