// The emulated device sums in another order than the host, so the last bits of a result show which
// of the two computed it.
#include "device/shared_device.hpp"

#include <gtest/gtest.h>

#include "core/random.hpp"
#include "learn/statistics/block_inverse.hpp"
#include "support/emulated_gpu.hpp"

namespace graphkeel {
namespace {

constexpr OffloadConfig kLowThresholds{.min_multiplications = 20'000, .min_per_float = 8};

Context with_emulated_device(std::unique_ptr<Backend> gpu = make_emulated_gpu(1)) {
  return Context(2).with_device(std::make_shared<SharedDevice>(std::move(gpu), kLowThresholds));
}

struct ProductCase {
  Index rows = 41;
  Index cols = 67;
  Index depth = 53;
  int options = 0;  // bits: a is transposed, b is transposed, add, bias, rectified

  Array<float> on(Backend& backend) const {
    Random random(3, "products");
    const auto drawn = [&](Index count) {
      Array<float> values(count);
      for (float& value : values) value = to_unit(random.word()) - 0.5F;
      return Buffer<float>(backend, values);
    };
    const auto has = [&](int bit) { return (options >> bit & 1) != 0; };
    const Buffer<float> a = drawn(rows * depth);
    const Buffer<float> b = drawn(depth * cols);
    const Buffer<float> out = drawn(rows * cols);
    const Buffer<float> bias = drawn(cols);
    backend.gemm({has(0) ? transpose({a.data(), depth, rows}) : View{a.data(), rows, depth},
                  has(1) ? transpose({b.data(), cols, depth}) : View{b.data(), depth, cols},
                  {out.data(), rows, cols},
                  has(2) ? Write::add : Write::replace,
                  0.3F,
                  has(3) ? bias.data() : nullptr,
                  has(4)});
    return out.download();
  }

  Array<float> on(const Context& context) const { return on(*make_cpu_backend(context)); }
};

TEST(SharedDevice, ComputesALargeProductWithEveryOption) {
  const Context context = with_emulated_device();
  for (int options = 0; options < 32; ++options) {
    const ProductCase product{.options = options};
    const Array<float> got = product.on(context);
    const Array<float> of_host = product.on(Context(2));
    EXPECT_EQ(got, product.on(*make_emulated_gpu(1))) << options;
    EXPECT_NE(got, of_host) << options;
    for (std::size_t i = 0; i < got.size(); ++i) ASSERT_NEAR(got[i], of_host[i], 1e-5) << options;
  }
}

TEST(SharedDevice, LeavesSmallAndThinProductsToTheHost) {
  for (const ProductCase product : {ProductCase{26, 26, 26}, ProductCase{300, 4, 300}}) {
    EXPECT_EQ(product.on(with_emulated_device()), product.on(Context(2)));
    EXPECT_NE(product.on(*make_emulated_gpu(1)), product.on(Context(2)));
  }
}

TEST(SharedDevice, LeavesAProductToTheHostWhenItIsFull) {
  std::unique_ptr<Backend> gpu = make_emulated_gpu(1);
  const std::shared_ptr<void> taken = gpu->allocate(gpu->available_bytes() - 1024);
  EXPECT_EQ(ProductCase().on(with_emulated_device(std::move(gpu))), ProductCase().on(Context(2)));
}

TEST(SharedDevice, ServesSeveralThreads) {
  const Context context = with_emulated_device();
  std::vector<Array<float>> results(24);
  context.for_each(24, 1, [&](Index k) { results[k] = ProductCase{40 + k}.on(context); });
  for (Index k = 0; k < 24; ++k)
    EXPECT_EQ(results[k], ProductCase{40 + k}.on(*make_emulated_gpu(1)));
}

TEST(SharedDevice, InvertsAsTheHostDoes) {
  const auto inverse = [](const Context& context) {
    Matrix matrix(150, 150);
    for (Index i = 0; i < 150; ++i) {
      for (Index j = 0; j < 150; ++j) matrix(i, j) = 1 / static_cast<float>(1 + std::abs(i - j));
    }
    matrix = definite_inverse(std::move(matrix), context);
    return Array(matrix.row(0), matrix.row(150));
  };
  const Array<float> got = inverse(with_emulated_device());
  const Array<float> of_host = inverse(Context(2));
  EXPECT_NE(got, of_host);
  for (std::size_t i = 0; i < got.size(); ++i) ASSERT_NEAR(got[i], of_host[i], 1e-5);
}

TEST(SharedDevice, StaysWithCopiesOfAContextUntilItIsDropped) {
  auto device = std::make_shared<SharedDevice>(make_emulated_gpu(1));
  const std::weak_ptr<SharedDevice> watched = device;
  Context context = Context(1).with_device(std::move(device)).quiet().silent();
  EXPECT_NE(context.device(), nullptr);
  context = context.with_device(nullptr);
  EXPECT_EQ(context.device(), nullptr);
  EXPECT_TRUE(watched.expired());
}

}  // namespace
}  // namespace graphkeel
