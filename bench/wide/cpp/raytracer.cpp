// A path tracer whose shapes and materials are reached through virtual calls.
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "workload.h"

struct Vector {
  double x, y, z;
  Vector operator+(Vector v) const { return {x + v.x, y + v.y, z + v.z}; }
  Vector operator-(Vector v) const { return {x - v.x, y - v.y, z - v.z}; }
  Vector operator*(double s) const { return {x * s, y * s, z * s}; }
  double dot(Vector v) const { return x * v.x + y * v.y + z * v.z; }
  Vector unit() const { return *this * (1 / std::sqrt(dot(*this))); }
  static Vector random() { return {random_fraction() - 0.5, random_fraction() - 0.5, random_fraction() - 0.5}; }
};

struct Ray { Vector origin, direction; };

struct Material {
  virtual ~Material() = default;
  virtual Vector scatter(Vector incoming, Vector normal) const = 0;
};

struct Matte : Material {
  Vector scatter(Vector, Vector normal) const override { return (normal + Vector::random()).unit(); }
};

struct Mirror : Material {
  Vector scatter(Vector incoming, Vector normal) const override { return incoming - normal * (2 * incoming.dot(normal)); }
};

struct Shape {
  std::unique_ptr<Material> material;
  virtual ~Shape() = default;
  virtual std::optional<double> distance(const Ray &) const = 0;
  virtual Vector normal(Vector point) const = 0;
};

struct Ball : Shape {
  Vector center = Vector::random() * 9 + Vector{0, 2, 10};
  std::optional<double> distance(const Ray &ray) const override {
    Vector offset = center - ray.origin;
    double along = offset.dot(ray.direction), square = along * along - offset.dot(offset) + 1;
    return square < 0 ? std::nullopt : std::optional(along - std::sqrt(square));
  }
  Vector normal(Vector point) const override { return (point - center).unit(); }
};

struct Floor : Shape {
  std::optional<double> distance(const Ray &ray) const override {
    return ray.direction.y >= 0 ? std::nullopt : std::optional((-2 - ray.origin.y) / ray.direction.y);
  }
  Vector normal(Vector) const override { return {0, 1, 0}; }
};

static double trace(const std::vector<std::unique_ptr<Shape>> &scene, const Ray &ray, int bounces) {
  const Shape *nearest = nullptr;
  double limit = 1e9;
  for (auto &shape : scene)
    if (auto d = shape->distance(ray); d && *d > 1e-6 && *d < limit) nearest = shape.get(), limit = *d;
  if (!nearest || bounces == 0) return 0.5 + 0.5 * ray.direction.y;
  Vector point = ray.origin + ray.direction * limit;
  return 0.8 * trace(scene, {point, nearest->material->scatter(ray.direction, nearest->normal(point))}, bounces - 1);
}

int main(int argc, char **argv) {
  std::vector<std::unique_ptr<Shape>> scene;
  for (int i = 0; i < 32; i++) {
    scene.emplace_back(i == 0 ? static_cast<Shape *>(new Floor) : new Ball);
    scene.back()->material.reset(i % 3 == 0 ? static_cast<Material *>(new Matte) : new Mirror);
  }
  constexpr int side = 128;
  std::vector<float> image(side * side);
  for (int round = read_rounds(argc, argv); round > 0; round--)
    for (int i = 0; i < side * side; i++)
      image[i] += trace(scene, {{}, Vector{1.0 * (i % side) / side - 0.5, 0.5 - 1.0 * (i / side) / side, 1}.unit()}, 6);
  print_digest("image", image.data(), image.size() * sizeof(float));
}
