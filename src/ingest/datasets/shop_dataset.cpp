// A made-up shop whose customers also pay each other: events, purchases, fraud and a quantity.
#include <fmt/chrono.h>

#include <array>
#include <cmath>
#include <set>

#include "core/random.hpp"
#include "ingest/datasets/datasets.hpp"

namespace graphkeel {
namespace {

constexpr Index kAccounts = 1500;
constexpr Index kCircle = 25;  // friends, who share a region, a hobby and much of their means
constexpr Index kPayments = 15000;
constexpr std::time_t kStart = 1'704'067'200;  // 2024
constexpr double kFraudShare = 0.05;
constexpr double kKnownShare = 0.5;  // of statuses, and of sums spent

constexpr std::array kRegions = {"north", "east", "south", "west"};
constexpr std::array<std::array<const char*, 10>, 8> kProductsOfHobby = {{
    {"tent", "sleeping bag", "camp stove", "headlamp", "rucksack", "compass", "water filter",
     "walking boots", "trail map", "hammock"},
    {"flour", "yeast", "loaf tin", "rolling pin", "whisk", "kitchen scales", "cooling rack",
     "piping bag", "oven gloves", "dough scraper"},
    {"bike helmet", "inner tube", "bike pump", "bike lock", "chain oil", "saddle", "pannier",
     "mudguard", "bike bell", "tyre lever"},
    {"trowel", "compost", "watering can", "secateurs", "seed tray", "hose", "rake", "flowerpot",
     "wheelbarrow", "twine"},
    {"guitar", "guitar strings", "capo", "tuner", "amplifier", "plectrum", "music stand",
     "metronome", "songbook", "guitar strap"},
    {"watercolours", "paintbrush", "sketchbook", "easel", "canvas", "palette", "charcoal",
     "pastels", "varnish", "picture frame"},
    {"dog food", "dog lead", "dog collar", "chew toy", "dog bed", "dog bowl", "dog treats",
     "flea comb", "dog whistle", "dog shampoo"},
    {"camera", "memory card", "tripod", "zoom lens", "camera bag", "flash", "lens cloth",
     "lens filter", "photo album", "light meter"},
}};

using Texts = std::vector<std::string>;

std::string account_name(Index account) { return fmt::format("a{:04}", account + 1); }

Table shop_accounts(const std::vector<bool>& fraud, Random& random) {
  Texts names;
  Texts regions;
  Texts statuses;
  Texts spent;
  std::vector<Index> ages;
  double means = 0;
  for (Index a = 0; a < kAccounts; ++a) {
    if (a % kCircle == 0) means = random.normal();
    // Fraudsters' accounts are younger, but so are many honest ones.
    const double age = std::exp((fraud[a] ? 5 : 6) + 0.8 * random.normal());
    const double sum = 60 * std::pow(age, 0.3) * std::exp(0.5 * means + 0.2 * random.normal());
    names.push_back(account_name(a));
    regions.emplace_back(kRegions[a / kCircle % kRegions.size()]);
    ages.push_back(std::llround(age));
    statuses.emplace_back(random.uniform() > kKnownShare ? "" : fraud[a] ? "fraud" : "honest");
    spent.push_back(random.uniform() > kKnownShare ? "" : fmt::format("{:.0f}", sum));
  }
  return {{{"account", names},
           {"region", regions},
           {"age_days", ages},
           {"status", statuses},
           {"spend", spent}}};
}

/// Most payments go to an earlier partner, or to a friend. A fraudster pays strangers and its like.
Table shop_payments(const std::vector<bool>& fraud, Random& random) {
  std::vector<Index> fraudsters;
  for (Index a = 0; a < kAccounts; ++a) {
    if (fraud[a]) fraudsters.push_back(a);
  }
  std::vector<std::vector<Index>> partners(kAccounts);
  const auto payee_of = [&](Index payer) {
    const double draw = random.uniform();
    const std::vector<Index>& known = partners[payer];
    if (draw < 0.4 && !known.empty()) return known[random.below(std::ssize(known))];
    if (fraud[payer] && draw < 0.5) return fraudsters[random.below(std::ssize(fraudsters))];
    if (draw > (fraud[payer] ? 0.85 : 0.93)) return random.below(kAccounts);
    return payer / kCircle * kCircle + random.below(kCircle);
  };
  Texts payers;
  Texts payees;
  Texts times;
  for (std::time_t now = kStart; std::ssize(payers) < kPayments; now += random.below(2000)) {
    const Index payer = random.below(kAccounts);
    const Index payee = payee_of(payer);
    if (payee == payer) continue;
    partners[payer].push_back(payee);
    partners[payee].push_back(payer);
    payers.push_back(account_name(payer));
    payees.push_back(account_name(payee));
    times.push_back(fmt::format("{:%Y-%m-%d %H:%M}", fmt::gmtime(now)));
  }
  return {{{"payer", payers}, {"payee", payees}, {"paid", times}}};
}

/// An account buys for its own hobby and for its circle's; a hobby's first products sell best.
Table shop_purchases(Random& random) {
  Texts accounts;
  Texts products;
  for (Index a = 0; a < kAccounts; ++a) {
    const Index own = random.below(std::ssize(kProductsOfHobby));
    std::set<std::string> basket;
    for (Index draws = 4 + random.below(6); draws > 0; --draws) {
      const Index hobby = random.uniform() < 0.7 ? own : a / kCircle % std::ssize(kProductsOfHobby);
      const auto& shelf = kProductsOfHobby[hobby];
      basket.insert(shelf[random.below(1 + random.below(std::ssize(shelf)))]);
    }
    accounts.insert(accounts.end(), basket.size(), account_name(a));
    products.insert(products.end(), basket.begin(), basket.end());
  }
  return {{{"account", accounts}, {"product", products}}};
}

/// An account orders at its own pace, from a day of its own, until it leaves. It leaves sooner
/// after an order that came late.
Table shop_orders(Random& random) {
  constexpr double kDay = 86'400;
  std::vector<std::tuple<std::time_t, Index, double, bool>> orders;
  for (Index a = 0; a < kAccounts; ++a) {
    const double gap = 15 * std::exp(0.7 * random.normal());
    const double basket = 3.5 + 0.5 * random.normal();
    for (double day = std::max(365 * (1.5 * random.uniform() - 0.7), gap * random.uniform());
         day < 366; day -= gap * std::log(random.uniform())) {
      const bool late = random.uniform() < 0.1;
      orders.emplace_back(kStart + std::llround(day * kDay), a,
                          std::exp(basket + 0.4 * random.normal()), late);
      if (random.uniform() < (late ? 0.25 : 0.015)) break;
    }
  }
  std::ranges::sort(orders);
  std::array<Texts, 4> columns;
  for (const auto& [time, account, total, late] : orders) {
    columns[0].push_back(account_name(account));
    columns[1].push_back(fmt::format("{:%Y-%m-%d %H:%M}", fmt::gmtime(time)));
    columns[2].push_back(fmt::format("{:.2f}", total));
    columns[3].emplace_back(late ? "late" : "on time");
  }
  return {{{"account", columns[0]},
           {"placed", columns[1]},
           {"total", columns[2]},
           {"delivery", columns[3]}}};
}

constexpr const char* kOrdersSchema = R"([[nodes]]
type = "account"
file = "accounts.csv"
id = "account"
ignore = ["age_days", "status", "spend"]  # today's values, which were not known in the past

[[events]]
type = "order"
file = "orders.csv"
time = "placed"
references = { account = "account" }
)";

constexpr const char* kShopSchema = R"([[nodes]]
type = "account"
file = "accounts.csv"
id = "account"
label = "status"
ignore = ["spend"]

[[links]]
relation = "paid"
file = "payments.csv"
source = { type = "account", column = "payer" }
target = { type = "account", column = "payee" }
directed = true
time = "paid"

[[links]]
relation = "bought"
file = "purchases.csv"
source = { type = "account", column = "account" }
target = { type = "product", column = "product" }
)";

std::vector<DatasetFile> shop_tables(const Settings& /*settings*/) {
  Random random(0, "shop");
  std::vector<bool> fraud(kAccounts);
  for (Index a = 0; a < kAccounts; ++a) fraud[a] = random.uniform() < kFraudShare;
  return {{"accounts.csv", shop_accounts(fraud, random)},
          {"payments.csv", shop_payments(fraud, random)},
          {"purchases.csv", shop_purchases(random)},
          {"orders.csv", shop_orders(random)},
          {"graph.toml", {}, kShopSchema},
          {"orders.toml", {}, kOrdersSchema}};
}

}  // namespace

Dataset shop_tables_dataset() { return {"shop-tables", {}, shop_tables}; }

}  // namespace graphkeel
