#include "core/settings.hpp"

#include "core/text.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

const OptionSpecs kExampleSpecs = {{"dim", 128, "", 1, 4096},
                                   {"link-mask", 0.5, "", 0, 1},
                                   {"strict", false, ""},
                                   {.name = "device", .fallback = "cpu", .choices = {"cpu"}}};

TEST(Settings, FillsDefaultsAndParsesText) {
  const Settings settings({{"link_mask", "0.25"}, {"strict", true}}, kExampleSpecs);
  EXPECT_EQ(settings.integer("dim"), 128);
  EXPECT_EQ(settings.number("link-mask"), 0.25);
  EXPECT_TRUE(settings.flag("strict"));
}

TEST(Settings, NamesWhatIsWrong) {
  const auto with = [](const Options& options) {
    return [=] { return Settings(options, kExampleSpecs); };
  };
  EXPECT_THAT(with({{"dims", 3}}), fails_with<UsageError>("Did you mean 'dim'?"));
  EXPECT_THAT(with({{"dim", 0}}), fails_with<UsageError>("--dim must be at least 1"));
  EXPECT_THAT(with({{"dim", 2.5}}), fails_with<UsageError>("a whole number, not '2.5'"));
  EXPECT_THAT(with({{"link-mask", "nan"}}), fails_with<UsageError>("not 'nan'"));
  EXPECT_THAT(with({{"device", "tpu"}}), fails_with<UsageError>("Choose from: cpu"));
}

TEST(Text, SuggestsWholeWordsBeforeTypos) {
  const std::vector<std::string_view> ids = {"dogma.n.01", "dog.n.01", "cat.n.01"};
  EXPECT_EQ(suggestion("Dog", ids), " Did you mean 'dog.n.01' or 'dogma.n.01'?");
  EXPECT_EQ(suggestion("zebra", ids), "");
}

TEST(Text, CountsReadWell) {
  EXPECT_EQ(counted(1, "link"), "1 link");
  EXPECT_EQ(counted(1234567, "link"), "1,234,567 links");
  EXPECT_EQ(with_commas(-123), "-123");
}

}  // namespace
}  // namespace graphkeel
