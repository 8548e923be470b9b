// Random operations on strings, lists, maps and numbers, beside the libraries' own.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "gc/collector.h"
#include "runtime/object/list.h"
#include "runtime/object/map.h"
#include "runtime/object/number_text.h"
#include "runtime/object/str.h"
#include "runtime/object/type_table.h"

extern "C" void* __libc_stack_end;

namespace fw {
namespace {

// The heap collects often, and its roots are the words on the stack, as a native's are.
class Model : public testing::Test, gc::RootSource {
 protected:
  static constexpr int kSteps = 20'000;

  Model() { heap_.AddRoots(this); }
  ~Model() override { heap_.RemoveRoots(this); }

  size_t Below(size_t limit) { return random_() % limit; }
  std::string AnyText() {
    std::string text(Below(4) == 0 ? Below(40) : Below(12), static_cast<char>(Below(4) * 85));
    if (text.size() >= 12) text[Below(text.size())] = 'x';
    return text;
  }

  TypeTable types;

 private:
  void ReportRoots(gc::Tracer& tracer) override {
    tracer.Scan({tracer.stack_pointer(), stack_base_});
  }

  std::mt19937 random_{1};
  const gc::Word* stack_base_ = static_cast<const gc::Word*>(__libc_stack_end);
  gc::Heap heap_{{.stress = true, .verify = true}};
};

TEST_F(Model, StringsAreValues) {
  std::array<Str, 4> real;
  std::array<std::string, 4> model;
  for (int step = 0; step < kSteps; ++step) {
    const size_t to = Below(real.size());
    const size_t from = Below(real.size());
    if (const size_t action = Below(5); action == 0 || model[from].size() > 200) {
      real[from] = Str::From(model[from] = AnyText());
    } else if (action == 1) {
      real[from].Share();
      real[to] = real[from];
      model[to] = model[from];
    } else if (action == 2 && !model[to].empty()) {
      const size_t at = Below(model[to].size());
      real[to] = real[to].WithByte(at, model[to][at] = static_cast<char>(step));
    } else {
      const std::string added = AnyText();
      real[to] = Str::Join(std::array{real[from], Str::From(added)}, to == from);
      model[to] = model[from] + added;
    }
    for (size_t i = 0; i < real.size(); ++i) {
      ASSERT_EQ(real[i].view(), model[i]) << step;
      ASSERT_EQ(real[i] == real[to], model[i] == model[to]) << step;
      ASSERT_EQ(real[i].Compare(real[to]) < 0, model[i] < model[to]) << step;
    }
  }
}

TEST_F(Model, ListsAreVectors) {
  auto* real = static_cast<List<Str>*>(AnyList::New(types.ListOf(&kStrType)));
  std::vector<std::string> model;
  for (int step = 0; step < kSteps; ++step) {
    const size_t at = Below(model.size() + 1);
    const size_t count = Below(model.size() - at + 1);
    if (const size_t action = Below(50); action == 0) {
      real = static_cast<List<Str>*>(real->Slice(at, at + count));
      model = {model.begin() + at, model.begin() + at + count};
    } else if (action < 5) {
      real->Erase(at, count);
      model.erase(model.begin() + at, model.begin() + at + count);
    } else if (action < 25) {
      real->OpenGap(at);
      real->Set(at, Str::From(*model.insert(model.begin() + at, AnyText())));
    } else {
      real->Push(Str::From(model.emplace_back(AnyText())));
    }
    ASSERT_TRUE(std::ranges::equal(real->items(), model, {}, [](const Str& s) { return s.view(); }))
        << step;
  }
}

// A walk goes on throughout, and must see each entry that is there when it arrives.
TEST_F(Model, MapsKeepTheirOrderAndTheirWalkers) {
  auto* real = static_cast<Map<Str, int32_t>*>(AnyMap::New(types.MapOf(&kStrType, &kIntType)));
  std::vector<std::pair<std::string, int32_t>> model;
  AnyMap::Cursor cursor;
  ptrdiff_t walked = 0;
  for (int step = 0; step < kSteps; ++step) {
    const std::string key = AnyText() + std::to_string(Below(8));
    const auto found = std::ranges::find(model, key, &decltype(model)::value_type::first);
    const int32_t* value = real->Get(Str::From(key));
    ASSERT_EQ(value != nullptr ? *value : -1, found != model.end() ? found->second : -1) << step;
    if (const size_t action = Below(1000); action == 0) {
      real->Clear();
      model.clear();
      walked = 0;
    } else if (action < 450) {
      real->Set(Str::From(key), step);
      (found != model.end() ? *found : model.emplace_back()) = {key, step};
    } else if (action < 850) {
      ASSERT_EQ(real->Remove<Kind::kStr>(Str::From(key).word()), found != model.end());
      walked -= found - model.begin() < walked;
      if (found != model.end()) model.erase(found);
    } else if (AnyMap::Entry* entry = real->Next(cursor)) {
      ASSERT_EQ(Read<int32_t>(entry->value()), model.at(walked++).second) << step;
    } else {
      ASSERT_EQ(std::exchange(walked, 0), std::ssize(model)) << step;
      cursor = {};
    }
    ASSERT_EQ(real->length, model.size());
  }
}

TEST(NumberText, WritesDecimalsAsFmtDoes) {
  std::mt19937_64 random(1);
  for (int step = 0; step < 200'000; ++step) {
    const auto digits = static_cast<double>(static_cast<int64_t>(random()) >> (random() % 54 + 10));
    const double near = digits / std::pow(10.0, static_cast<double>(random() % 13));
    for (const double value : {near, std::nextafter(near, 1.0)})
      ASSERT_EQ(NumberText(value).view(), fmt::format("{}", value));
  }
}

}  // namespace
}  // namespace fw
