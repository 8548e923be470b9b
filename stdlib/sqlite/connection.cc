#include "stdlib/sqlite/connection.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

#include "runtime/io/status.h"
#include "stdlib/sqlite/file_system.h"
#include "stdlib/sqlite/memory.h"
#include "stdlib/sqlite/sql_text.h"

namespace fw::stdlib::sqlite {
namespace {

constexpr size_t kMaxIdleStatements = 64;
constexpr size_t kBatchBytes = size_t{32} << 10;
constexpr int kStepsBetweenProgress = 1000;
constexpr std::chrono::milliseconds kBusySleep(5);
constexpr int kBusyTries = std::chrono::seconds(5) / kBusySleep;

[[gnu::cold]] Error Failure(std::string_view reason) {
  return std::make_shared<Problem>(Problem{std::string(reason)});
}

Error WrongCount(size_t wanted, size_t given) {
  return Misuse(fmt::format("the statement takes {} value{}, but was given {}", wanted,
                            wanted == 1 ? "" : "s", given));
}

Worker& WorkerAt(void* address) { return *static_cast<Worker*>(address); }

void ConfigureLibrary() {
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1);  // memory.h depends on it.
  sqlite3_config(SQLITE_CONFIG_URI, 0);        // A path is a path, even if it starts with "file:".
  if (sqlite3_initialize() != SQLITE_OK) throw std::bad_alloc();
  InstallFileSystem();
}

}  // namespace

Error Misuse(std::string reason) {
  return std::make_shared<Problem>(Problem{std::move(reason), true});
}

Connection::~Connection() {
  if (database_ == nullptr) return;
  Close();
  CountFreedMemory();
}

void Connection::Abandon(Query& query) {
  if (query.statement == nullptr) return;
  if (!worker.is_paused()) return Recycle(std::move(query.statement));
  abandoned_.push_back(std::move(query.statement));
}

Error Connection::Open(bool is_read_only) {
  if (path.empty() || io::HoldsZeroByte(path)) return Misuse("that is not a file's name");
  [[maybe_unused]] static const bool kIsConfigured = (ConfigureLibrary(), true);
  idle_.reserve(kMaxIdleStatements);
  if (path != kInMemory) worker.WillBlock();
  const int access =
      is_read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  Error failure =
      Check(sqlite3_open_v2(path.c_str(), &database_, access | SQLITE_OPEN_NOMUTEX, nullptr));
  if (!failure) {
    InstallHandlers();
    sqlite3_db_config(database_, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(database_, SQLITE_DBCONFIG_ENABLE_FKEY, 1, nullptr);
    // Reading the version finds out now whether the file is a database.
    // EXTRA also syncs the directory once the journal is deleted, which is what commits.
    if (path != kInMemory)
      failure = RunScript(
          "PRAGMA cache_size = -16384; PRAGMA synchronous = EXTRA; PRAGMA schema_version");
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
      [](void* self, int tries) {
        return tries < kBusyTries && static_cast<Connection*>(self)->WaitForLock() ? 1 : 0;
      },
      this);
  if (path == kInMemory) return;
  sqlite3_commit_hook(
      database_,
      [](void* worker) {
        WorkerAt(worker).WillBlock();
        return 0;
      },
      &worker);
}

bool Connection::WaitForLock() {
  ++lock_waits_;
  return worker.Sleep(kBusySleep);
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

Error Connection::CheckUsable() const {
  if (database_ == nullptr) return Failure("the database is not open");
  // Otherwise the rest of the transaction would be committed piece by piece.
  if (transactions > 0 && !is_in_transaction()) return Failure("the transaction has already ended");
  return {};
}

Error Connection::Check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_DONE) return {};
  if (status == SQLITE_NOMEM)
    return std::make_shared<Problem>(Problem{.reason = "out of memory", .is_out_of_memory = true});
  const bool is_systems = status == SQLITE_CANTOPEN || status == SQLITE_IOERR;
  const int cause = is_systems ? sqlite3_system_errno(database_) : 0;
  return Failure(cause != 0 ? io::Status(cause).reason() : sqlite3_errmsg(database_));
}

Error Connection::RunScript(const std::string& sql) {
  if (Error unusable = CheckUsable()) return unusable;
  if (io::HoldsZeroByte(sql)) return Misuse("the SQL contains a zero byte");
  for (const char* rest = sql.c_str(); *rest != '\0';) {
    sqlite3_stmt* statement = nullptr;
    if (Error failure = Check(sqlite3_prepare_v2(database_, rest, -1, &statement, &rest)))
      return failure;
    if (statement == nullptr) continue;
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(statement,
                                                                           sqlite3_finalize);
    if (sqlite3_bind_parameter_count(statement) > 0)
      return Misuse("a script has no values for its parameters; use execute(sql, values)");
    const int64_t changes_before = sqlite3_total_changes64(database_);
    int status = FirstStep(statement);
    while (status == SQLITE_ROW) status = sqlite3_step(statement);
    if (Error failure = Conclude(statement, status, changes_before)) return failure;
  }
  return {};
}

// What follows the statement is not compiled, since that is when most pragmas take effect.
Error Connection::PrepareOne(const std::string& sql, sqlite3_stmt*& compiled) {
  if (io::HoldsZeroByte(sql)) return Misuse("the SQL contains a zero byte");
  const char* rest = nullptr;
  const int status = sqlite3_prepare_v2(database_, sql.c_str(), -1, &compiled, &rest);
  if (status != SQLITE_OK) return Check(status);
  if (compiled != nullptr && SkipToStatement(rest).empty()) return {};
  sqlite3_finalize(std::exchange(compiled, nullptr));
  return Misuse("the SQL must be exactly one statement; executeScript takes several");
}

// Finds out whether a pragma would be refused, while an authorizer keeps it from taking effect.
Error Connection::CheckPragma(const Query& query) {
  const std::string& sql = query.statement->sql;
  if (!StartsWithKeyword(sql, "PRAGMA")) return {};
  const auto ignore = [](void*, int, const char*, const char*, const char*, const char*) {
    return SQLITE_IGNORE;
  };
  const auto restore = [](sqlite3* database) {
    sqlite3_set_authorizer(database, nullptr, nullptr);
  };
  const std::unique_ptr<sqlite3, decltype(restore)> dry_run(database_);
  sqlite3_set_authorizer(database_, ignore, nullptr);
  sqlite3_stmt* compiled = nullptr;
  if (Error failure = PrepareOne(sql, compiled)) return failure;
  sqlite3_finalize(compiled);
  return query.parameters.count() == 0 ? Error() : WrongCount(0, query.parameters.count());
}

Error Connection::Compile(Query& query) {
  if (Error refusal = CheckPragma(query)) return refusal;
  compiled_.reserve(std::bit_ceil(compiled_.size() + 1));  // One unlisted would never be closed.
  Statement& statement = *query.statement;
  if (Error failure = PrepareOne(statement.sql, statement.compiled)) return failure;
  compiled_.push_back(statement.compiled);
  return {};
}

// A change of journal mode reads before it writes, and SQLite does not call the busy handler for a
// reader that wants to write, since two such would deadlock. Letting go and trying again is safe.
int Connection::FirstStep(sqlite3_stmt* statement) {
  lock_waits_ = 0;
  int status = sqlite3_step(statement);
  while (status == SQLITE_BUSY && !is_in_transaction() &&
         StartsWithKeyword(sqlite3_sql(statement), "PRAGMA")) {
    sqlite3_reset(statement);
    const bool holds_lock = sqlite3_txn_state(database_, nullptr) != SQLITE_TXN_NONE;
    if (holds_lock || lock_waits_ >= kBusyTries || !WaitForLock()) break;
    status = sqlite3_step(statement);
  }
  return status;
}

// SQLite keeps the count of an earlier statement, which may be another task's, across one such as
// CREATE TABLE. The running total shows whether this one changed any row.
Error Connection::Conclude(sqlite3_stmt* statement, int status, int64_t changes_before) {
  Error failure = Check(status);
  if (sqlite3_stmt_readonly(statement) == 0) {
    const bool changed_rows = sqlite3_total_changes64(database_) != changes_before;
    lock_counts_.changes = changed_rows ? sqlite3_changes64(database_) : 0;
    if (changed_rows) lock_counts_.last_insert_id = sqlite3_last_insert_rowid(database_);
  } else if (!failure && StartsWithKeyword(sqlite3_sql(statement), "ATTACH")) {
    SyncAttached();
  }
  return failure;
}

// Each attached file has its own setting. SQLite does not let it change inside a transaction.
void Connection::SyncAttached() {
  int newest = 0;
  while (sqlite3_db_name(database_, newest + 1) != nullptr) ++newest;
  char* sql =
      sqlite3_mprintf("PRAGMA \"%w\".synchronous = EXTRA", sqlite3_db_name(database_, newest));
  sqlite3_exec(database_, sql, nullptr, nullptr, nullptr);
  sqlite3_free(sql);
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

Error Connection::Start(Query& query) {
  Error failure = CheckUsable();
  if (!failure && query.statement->compiled == nullptr) failure = Compile(query);
  if (!failure) failure = Bind(query);
  if (!failure) return Fetch(query);
  Recycle(std::move(query.statement));
  return failure;
}

Error Connection::Bind(const Query& query) const {
  const size_t wanted = sqlite3_bind_parameter_count(query.statement->compiled);
  const Values& values = query.parameters;
  if (wanted != values.count()) return WrongCount(wanted, values.count());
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
Error Connection::Fetch(Query& query) {
  if (database_ == nullptr) return CheckUsable();
  sqlite3_stmt* statement = query.statement->compiled;
  const bool only_reads = sqlite3_stmt_readonly(statement) != 0;
  const int64_t changes_before = sqlite3_total_changes64(database_);
  int status = sqlite3_stmt_busy(statement) != 0 ? sqlite3_step(statement) : FirstStep(statement);
  // Not before the first step, which may find that the schema has changed.
  while (query.keeps_rows && std::ssize(query.columns) < sqlite3_column_count(statement))
    query.columns.emplace_back(sqlite3_column_name(statement, std::ssize(query.columns)));
  for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
    if (query.keeps_rows) query.batch.AddRow(statement);
    if (only_reads && query.batch.bytes() >= kBatchBytes) return {};
  }
  Error failure = Conclude(statement, status, changes_before);
  Recycle(std::move(query.statement));
  return failure;
}

}  // namespace fw::stdlib::sqlite
