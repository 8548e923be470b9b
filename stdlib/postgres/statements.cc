#include "stdlib/postgres/statements.h"

namespace fw::stdlib::postgres {

const Statement* Statements::Find(std::string_view sql) {
  if (std::exchange(schema_, latest_schema_) != latest_schema_) {
    while (!kept_.empty()) Drop(kept_.back().sql);
  }
  const auto found = by_sql_.find(sql);
  if (found == by_sql_.end()) return nullptr;
  kept_.splice(kept_.begin(), kept_, found->second);
  return &kept_.front();
}

const Statement* Statements::Keep(Statement statement) {
  if (kept_.size() == kMaxKept) Drop(kept_.back().sql);
  kept_.push_front(std::move(statement));
  by_sql_[kept_.front().sql] = kept_.begin();
  return &kept_.front();
}

void Statements::Drop(std::string_view sql) {
  const auto entry = by_sql_.extract(sql);
  if (entry.empty()) return;
  dropped.push_back(std::move(entry.mapped()->name));
  kept_.erase(entry.mapped());
}

void Statements::Forget() {
  by_sql_.clear();
  kept_.clear();
  dropped.clear();
}

}  // namespace fw::stdlib::postgres
