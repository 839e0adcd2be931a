#include "embed/dane/tower.hpp"

#include "device/functors/batch_items.hpp"
#include "device/functors/dane/autoencoder_items.hpp"
#include "device/functors/dropout_item.hpp"

namespace graphkeel {

Tower::Tower(Backend& backend, Parameters& parameters, const std::string& name, const Csr& inputs,
             Activation last, Index max_rows)
    : backend_(backend),
      inputs_(backend, inputs),
      hidden_(backend, parameters, name + "0", inputs.cols, max_rows, Activation::leaky_relu),
      code_(backend, parameters, name + "1", hidden_.width(), max_rows, Activation::identity),
      widened_(backend, parameters, name + "2", code_.width(), max_rows, Activation::leaky_relu),
      output_(backend, parameters, name + "3", widened_.width(), max_rows, last),
      rows_(backend, max_rows, inputs.cols),
      noisy_(backend, max_rows, std::max(inputs.cols, hidden_.width())) {}

void Tower::add_blocks(std::vector<Block>& blocks, const std::string& name, Index inputs, Axis axis,
                       Index hidden, Index code) {
  const Index widths[] = {inputs, hidden, code, hidden, inputs};
  for (int k = 0; k < 4; ++k) {  // of variance 1 / inputs
    add_biased(blocks, {.name = name + std::to_string(k),
                        .rows = widths[k],
                        .cols = widths[k + 1],
                        .spread = spread_for(2 * widths[k]),
                        .row_axis = k == 0 ? axis : Axis::units,
                        .col_axis = k == 3 ? axis : Axis::units});
  }
}

View Tower::expand(const Id* nodes, Index count, const Id* more) {
  expanded_ = rows_.slice(0, more == nullptr ? count : 2 * count);
  backend_.zero(expanded_);
  backend_.for_items(count, ExpandRows{inputs_.view(), nodes, expanded_});
  if (more != nullptr)
    backend_.for_items(count, ExpandRows{inputs_.view(), more, expanded_.slice(count, count)});
  return expanded_;
}

View Tower::encode(const Id* nodes, Index count, const Id* more) {
  return code_.forward(hidden_.forward(expand(nodes, count, more)));
}

void Tower::reconstruct(float weight, float* loss) {
  const View out = output_.forward(widened_.forward(code_.output()));
  backend_.for_cells(out, SquaredError{weight, out, expanded_, output_.grads()}, {loss});
  output_.backward(widened_.grads());
  widened_.backward(code_.grads());
}

void Tower::backward() {
  code_.backward(hidden_.grads());
  hidden_.backward();
}

void Tower::denoise(bool outer, const Id* batch, Index batch_size, Share own, const CounterRng& rng,
                    float* loss) {
  const auto drop = [&](const char* what, ConstView in, float* out) {
    const Dropout dropout{rng.of(what), 0.2F, in.size(),
                          in.data,      out,  own.first * in.cols / Dropout::kGroup};
    backend_.for_items(dropout.items(), dropout);
    return View{out, in.rows, in.cols};
  };
  const View rows = expand(batch + own.first, own.count, nullptr);
  const View clean = outer ? rows : hidden_.forward(rows);
  Dense& down = outer ? hidden_ : code_;
  Dense& up = outer ? output_ : widened_;
  const View code = down.forward(drop("input", clean, noisy_.data));
  const View out = up.forward(drop("code", code, code.data));
  backend_.for_cells(
      out, SquaredError{1 / static_cast<float>(batch_size * out.cols), out, clean, up.grads()},
      {loss});
  up.backward(down.grads());
  drop("code", down.grads(), down.grads().data);
  down.backward();
}

}  // namespace graphkeel
