#include "stdlib/sqlite/connection.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

#include "runtime/io/status.h"
#include "stdlib/sqlite/allocator.h"
#include "stdlib/sqlite/file_system.h"

namespace fw::stdlib::sqlite {
namespace {

constexpr std::string_view kInMemory = ":memory:";
constexpr size_t kMaxIdleStatements = 64;
constexpr size_t kBatchBytes = size_t{32} << 10;
constexpr int kStepsBetweenProgress = 1000;
constexpr std::chrono::milliseconds kBusySleep(5);
constexpr int kBusyTries = std::chrono::seconds(5) / kBusySleep;

[[gnu::cold]] Trouble Failure(std::string_view reason) {
  return std::make_shared<Problem>(Problem{std::string(reason)});
}

Worker& WorkerAt(void* address) { return *static_cast<Worker*>(address); }

void ConfigureLibrary() {
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);  // It takes a lock for every allocation.
  sqlite3_config(SQLITE_CONFIG_URI, 0);        // A path is a path, even if it starts with "file:".
  InstallAllocator();
  if (sqlite3_initialize() != SQLITE_OK) throw std::bad_alloc();
  InstallFileSystem();
}

}  // namespace

Trouble Misuse(std::string reason) {
  return std::make_shared<Problem>(Problem{std::move(reason), true});
}

// Newcomers queue behind a task that has been woken, so that a busy one cannot starve the rest.
bool Connection::Take() {
  if (holder_ != sched::Current() && (holder_ != nullptr || waiting_ > 0)) {
    ++waiting_;
    sched::Wake wake = sched::Park(queue_);
    while (wake == sched::Wake::kReady && holder_ != nullptr) wake = sched::Park(queue_);
    --waiting_;
    if (wake != sched::Wake::kReady) {
      if (holder_ == nullptr) queue_.WakeOne();
      return false;
    }
  }
  holder_ = sched::Current();
  ++turns_;
  return true;
}

void Connection::Release() {
  for (std::unique_ptr<Statement>& statement : abandoned_) Recycle(std::move(statement));
  abandoned_.clear();
  if (--turns_ > 0) return;
  if (database_ == nullptr) worker.ReleaseStack();
  holder_ = nullptr;
  queue_.WakeOne();
}

void Connection::Abandon(Query& query) {
  if (query.statement == nullptr) return;
  if (holder_ == nullptr) return Recycle(std::move(query.statement));
  abandoned_.push_back(std::move(query.statement));
}

Trouble Connection::Open(bool is_read_only) {
  if (path.empty() || io::HoldsZeroByte(path)) return Misuse("that is not a file's name");
  [[maybe_unused]] static const bool kIsConfigured = (ConfigureLibrary(), true);
  idle_.reserve(kMaxIdleStatements);
  if (path != kInMemory) worker.WillBlock();
  const int access =
      is_read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  Trouble failure =
      Check(sqlite3_open_v2(path.c_str(), &database_, access | SQLITE_OPEN_NOMUTEX, nullptr));
  if (!failure) {
    InstallHandlers();
    sqlite3_db_config(database_, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(database_, SQLITE_DBCONFIG_ENABLE_FKEY, 1, nullptr);
    // Reading the version finds out now whether the file is a database.
    if (path != kInMemory) failure = RunScript("PRAGMA cache_size = -16384; PRAGMA schema_version");
  }
  if (failure) Close();
  return failure;
}

void Connection::InstallHandlers() {
  sqlite3_progress_handler(
      database_, kStepsBetweenProgress,
      [](void* worker) { return WorkerAt(worker).NoteProgress() ? 0 : 1; }, &worker);
  sqlite3_busy_handler(
      database_,
      [](void* worker, int tries) {
        return tries < kBusyTries && WorkerAt(worker).Sleep(kBusySleep) ? 1 : 0;
      },
      &worker);
  if (path == kInMemory) return;
  sqlite3_commit_hook(
      database_,
      [](void* worker) {
        WorkerAt(worker).WillBlock();
        return 0;
      },
      &worker);
}

// SQLite's own list of statements will not do: it also has those of virtual tables.
void Connection::Close() {
  if (database_ == nullptr) return;
  for (sqlite3_stmt* statement : std::exchange(compiled_, {})) sqlite3_finalize(statement);
  idle_.clear();
  sqlite3_close_v2(std::exchange(database_, nullptr));
}

bool Connection::is_in_transaction() const {
  return database_ != nullptr && sqlite3_get_autocommit(database_) == 0;
}

Trouble Connection::CheckUsable() const {
  if (database_ == nullptr) return Failure("the database is not open");
  // Otherwise the rest of the transaction would be committed piece by piece.
  if (transactions > 0 && !is_in_transaction()) return Failure("the transaction has already ended");
  return {};
}

Trouble Connection::Check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_DONE) return {};
  const bool is_systems = status == SQLITE_CANTOPEN || status == SQLITE_IOERR;
  const int cause = is_systems ? sqlite3_system_errno(database_) : 0;
  return Failure(cause != 0 ? io::Status(cause).reason() : sqlite3_errmsg(database_));
}

Trouble Connection::RunScript(const std::string& sql) {
  if (Trouble unusable = CheckUsable()) return unusable;
  if (io::HoldsZeroByte(sql)) return Misuse("the SQL contains a zero byte");
  return Check(sqlite3_exec(database_, sql.c_str(), nullptr, nullptr, nullptr));
}

Trouble Connection::Compile(Statement& statement) {
  const std::string& sql = statement.sql;
  if (io::HoldsZeroByte(sql)) return Misuse("the SQL contains a zero byte");
  compiled_.reserve(std::bit_ceil(compiled_.size() + 1));  // One unlisted would never be closed.
  const char* rest = nullptr;
  const int status = sqlite3_prepare_v2(database_, sql.c_str(), -1, &statement.compiled, &rest);
  if (status != SQLITE_OK) return Check(status);
  sqlite3_stmt* second = nullptr;
  const int rest_status = sqlite3_prepare_v2(database_, rest, -1, &second, nullptr);
  if (statement.compiled != nullptr && rest_status == SQLITE_OK && second == nullptr) {
    compiled_.push_back(statement.compiled);
    return {};
  }
  sqlite3_finalize(second);
  sqlite3_finalize(std::exchange(statement.compiled, nullptr));
  if (rest_status == SQLITE_NOMEM) throw std::bad_alloc();
  return Misuse("the SQL must be exactly one statement; executeScript takes several");
}

std::unique_ptr<Statement> Connection::StatementFor(std::string_view sql) {
  const auto found = std::ranges::find(idle_.rbegin(), idle_.rend(), sql, &Statement::sql);
  if (found == idle_.rend()) return std::make_unique<Statement>(Statement{std::string(sql)});
  std::unique_ptr<Statement> statement = std::move(*found);
  idle_.erase(std::next(found).base());
  return statement;
}

// Finalizers call it, so it allocates nothing.
void Connection::Recycle(std::unique_ptr<Statement> statement) {
  if (statement->compiled == nullptr || database_ == nullptr) return;
  sqlite3_reset(statement->compiled);
  if (idle_.size() == kMaxIdleStatements) {
    std::erase(compiled_, idle_.front()->compiled);
    sqlite3_finalize(idle_.front()->compiled);
    idle_.erase(idle_.begin());
  }
  idle_.push_back(std::move(statement));
}

Trouble Connection::Start(Query& query) {
  Trouble failure = CheckUsable();
  if (!failure && query.statement->compiled == nullptr) failure = Compile(*query.statement);
  if (!failure) failure = Bind(query);
  if (!failure) return Fetch(query);
  Recycle(std::move(query.statement));
  return failure;
}

Trouble Connection::Bind(const Query& query) const {
  const size_t wanted = sqlite3_bind_parameter_count(query.statement->compiled);
  const Values& values = query.parameters;
  if (wanted != values.count()) {
    return Misuse(fmt::format("the statement takes {} value{}, but was given {}", wanted,
                              wanted == 1 ? "" : "s", values.count()));
  }
  if (const std::optional index = values.FindNan()) {
    return Misuse(fmt::format(
        "value {} is NaN, which SQLite would turn into NULL; pass null or a number", *index + 1));
  }
  if (const std::optional index = values.FindRawBytes(); index && StoresUtf16()) {
    return Misuse(
        fmt::format("value {} is not UTF-8 text, so a UTF-16 database would change it; "
                    "convert it with text::decode(bytes, encoding)",
                    *index + 1));
  }
  return Check(values.BindTo(query.statement->compiled));
}

bool Connection::StoresUtf16() const {
  bool is_utf16 = false;
  const auto note = [](void* answer, int /*count*/, char** values, char** /*names*/) {
    *static_cast<bool*>(answer) = std::string_view(values[0]).starts_with("UTF-16");
    return 0;
  };
  if (sqlite3_exec(database_, "PRAGMA encoding", note, &is_utf16, nullptr) == SQLITE_NOMEM)
    throw std::bad_alloc();
  return is_utf16;
}

// A statement that writes runs to its end at once, since only then is it committed.
Trouble Connection::Fetch(Query& query) {
  if (database_ == nullptr) return CheckUsable();
  sqlite3_stmt* statement = query.statement->compiled;
  const bool only_reads = sqlite3_stmt_readonly(statement) != 0;
  int status = sqlite3_step(statement);
  // Not before the first step, which may find that the schema has changed.
  while (query.keeps_rows && std::ssize(query.columns) < sqlite3_column_count(statement))
    query.columns.emplace_back(sqlite3_column_name(statement, std::ssize(query.columns)));
  for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
    if (query.keeps_rows) query.batch.AddRow(statement);
    if (only_reads && query.batch.bytes() >= kBatchBytes) return {};
  }
  Trouble failure = Check(status);
  if (!only_reads) {
    changes = sqlite3_changes64(database_);
    last_insert_id = sqlite3_last_insert_rowid(database_);
  }
  Recycle(std::move(query.statement));
  return failure;
}

}  // namespace fw::stdlib::sqlite
