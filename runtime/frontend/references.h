// Every place in a project that names one thing.

#pragma once

#include <set>
#include <vector>

#include "runtime/frontend/project.h"

namespace fw::frontend {

using sema::Place;

struct PlaceOrder {
  bool operator()(const Place& a, const Place& b) const {
    return a.source != b.source ? a.source->name() < b.source->name() : a.span.begin < b.span.begin;
  }
};
using Places = std::set<Place, PlaceOrder>;

// `starts`, their declarations, and all the uses and namesakes of those.
Places Linked(const sema::Index& index, const Places& starts);

// Where `name` stands in `text` as a whole word, at `from` or after it. npos if it does not.
size_t FindWord(std::string_view text, std::string_view name, size_t from = 0);

// Checks as much of a project as could name what is at one place.
class Search {
 public:
  enum class Reach : uint8_t { kLocal, kFileLevel, kMember, kModule };

  Search(Overlay& files, std::span<const StandardModule> modules, const std::filesystem::path& file,
         uint32_t offset);
  // Until this is called, it knows only that file and what it brings.
  void Widen(const ListScripts& list_scripts);

  // Empty if no name is there.
  [[nodiscard]] std::string_view name() const { return index_.only_name; }
  [[nodiscard]] Place start() const { return start_; }
  // The file-level statement around the start.
  [[nodiscard]] Span statement() const { return statement_; }
  [[nodiscard]] Reach reach() const { return reach_; }
  // These may lie in standard modules. Both are empty for what is built in, or is not declared.
  [[nodiscard]] const Places& places() const { return places_; }
  [[nodiscard]] const Places& declarations() const { return declarations_; }

  [[nodiscard]] const sema::Index& index() const { return index_; }
  [[nodiscard]] const Analysis& analysis() const { return analysis_; }

 private:
  void Gather();

  Analysis analysis_;
  sema::Index index_;
  Place start_;
  Span statement_;
  Reach reach_ = Reach::kFileLevel;
  Places places_;
  Places declarations_;
};

}  // namespace fw::frontend
