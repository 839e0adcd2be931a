#include "report/figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace graphkeel {
namespace {

// In pixels: the map is a square, with the legend to its right and the caption below.
constexpr float kFigureMargin = 20;
constexpr float kFigureSide = 760;
constexpr float kLegendWidth = 300;
constexpr float kLegendLine = 17.5F;
constexpr float kLetterWidth = 7.5F;  // about, at the size of the groups' names
constexpr Index kLongestName = 28;

struct FigureText {
  std::string xml;
  Index letters = 0;
};

/// A name as XML text, cut short when it is long.
FigureText figure_text(std::string_view name) {
  FigureText text;
  for (char byte : name) {
    const bool starts_letter = (byte & 0xC0) != 0x80;
    if (starts_letter && ++text.letters > kLongestName) return {text.xml + "…", text.letters};
    if (byte == '<' || byte == '>' || byte == '&') {
      text.xml += fmt::format("&#{};", static_cast<int>(byte));
    } else {
      text.xml += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;  // XML has no control codes
    }
  }
  return text;
}

Point on_figure(Point place) {
  return {kFigureMargin + kFigureSide * place.x, kFigureMargin + kFigureSide * (1 - place.y)};
}

std::string figure_nodes(std::span<const Point> places, const Colouring& colouring) {
  const double spacing = kFigureSide / std::sqrt(static_cast<double>(places.size()));
  const double radius = std::clamp(0.7 * std::sqrt(spacing), 1.1, 5.5);
  std::string shapes;
  for (std::size_t group = 0; group < colouring.groups.size(); ++group) {
    const Mark mark = colouring.groups[group].mark;
    shapes += fmt::format("<path id='g{}' d='{}' fill='{}' transform='scale({:.2f})'/>\n", group,
                          mark.shape, mark.colour, radius);
  }
  std::string behind;
  std::string in_front;
  for (std::size_t node = 0; node < places.size(); ++node) {
    const Id group = colouring.group_of[node];
    const Point at = on_figure(places[node]);
    (colouring.groups[group].rest ? behind : in_front) +=
        fmt::format("<use xlink:href='#g{}' x='{:.1f}' y='{:.1f}'/>\n", group, at.x, at.y);
  }
  return fmt::format("<defs>\n{}</defs>\n<g fill-opacity='0.85'>\n{}{}</g>\n", shapes, behind,
                     in_front);
}

/// Each group's name where the group is densest, unless a larger group's name is in the way.
std::string figure_names(std::span<const Point> places, const Colouring& colouring) {
  struct Box {
    Point middle;
    float half_width;
  };
  std::vector<Box> taken;
  std::string names;
  for (const Group& group : colouring.groups) {
    const FigureText text = figure_text(group.name);
    Box box = {on_figure(places[group.centre]),
               kLetterWidth * static_cast<float>(text.letters) / 2};
    box.middle.x =
        std::clamp(box.middle.x, box.half_width + 4, kFigureSide + kFigureMargin - box.half_width);
    const auto overlaps = [&](const Box& other) {
      return std::abs(other.middle.x - box.middle.x) < other.half_width + box.half_width &&
             std::abs(other.middle.y - box.middle.y) < kLegendLine;
    };
    if (group.rest || std::ranges::any_of(taken, overlaps)) continue;
    taken.push_back(box);
    names += fmt::format("<text x='{:.1f}' y='{:.1f}'>{}</text>\n", box.middle.x, box.middle.y + 4,
                         text.xml);
  }
  // The outlines are a layer of their own, since many editors ignore paint-order.
  return fmt::format(
      "<g text-anchor='middle' font-weight='bold'>\n"
      "<g stroke='white' stroke-width='3.5' stroke-linejoin='round'>\n{0}</g>\n{0}</g>\n",
      names);
}

std::string figure_legend(const Colouring& colouring) {
  const float left = kFigureSide + 2 * kFigureMargin;
  float line = kFigureMargin + 10;
  std::string legend = fmt::format("<text x='{}' y='{}' font-weight='bold'>{}</text>\n", left, line,
                                   colouring.title);
  for (const Group& group : colouring.groups) {
    line += kLegendLine;
    legend += fmt::format(
        "<path d='{}' fill='{}' transform='translate({} {}) scale(4.5)'/>\n"
        "<text x='{}' y='{}'>{} <tspan fill='#596273'>({})</tspan></text>\n",
        group.mark.shape, group.mark.colour, left + 6, line - 4.5F, left + 17, line,
        figure_text(group.name).xml, with_commas(group.size));
  }
  return legend;
}

}  // namespace

std::string map_figure(std::span<const Point> places, const Colouring& colouring,
                       const std::string& caption) {
  const float height = kFigureSide + 3 * kFigureMargin;
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink' "
      "width='{0}' height='{1}' viewBox='0 0 {0} {1}' font-family='sans-serif' font-size='13'>\n"
      "<rect width='{0}' height='{1}' fill='white'/>\n{2}{3}{4}"
      "<text x='{5}' y='{6}' fill='#596273'>{7}</text>\n</svg>\n",
      kFigureSide + 2 * kFigureMargin + kLegendWidth, height, figure_nodes(places, colouring),
      figure_names(places, colouring), figure_legend(colouring), kFigureMargin, height - 12,
      caption);
}

}  // namespace graphkeel
