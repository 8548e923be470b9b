// Messages between a program and its workers. A small one travels in one packet of a socket, and a
// large one in a memory file whose descriptor does.

#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/io/descriptor.h"

namespace fw::parallel {

inline constexpr size_t kMaxPacketBytes = size_t{32} << 10;

// Throws std::system_error.
std::pair<io::Descriptor, io::Descriptor> NewLink();

// Each part starts on a multiple of eight bytes. Adding throws std::system_error or std::bad_alloc.
class Outgoing {
 public:
  [[nodiscard]] size_t size() const { return written_ + buffer_.size(); }

  void AddBytes(std::span<const std::byte> bytes);
  // Room for the caller to fill, which lasts until the next part is added.
  std::byte* AddRoom(size_t bytes);
  template <class T>
  void Add(const T& value) {
    AddBytes(std::as_bytes(std::span(&value, 1)));
  }
  template <class Items>
  void AddAll(const Items& items) {
    Add(uint64_t{std::size(items)});
    AddBytes(std::as_bytes(std::span(items)));
  }

  // It can be sent more than once. False if the other end has gone.
  bool SendTo(const io::Descriptor& link);
  // A descriptor goes with a small one.
  bool SendTo(const io::Descriptor& link, const io::Descriptor& attached);

 private:
  void Write(std::span<const std::byte> bytes);
  void Spill();

  std::vector<std::byte> buffer_;
  io::Descriptor file_;
  size_t written_ = 0;
};

class Incoming {
 public:
  enum class Wait : bool { kNo, kYes };

  // Empty if nothing has come yet. If the other end has gone, the message has no bytes.
  static std::optional<Incoming> From(const io::Descriptor& link, Wait wait);
  // Looks for a while that is shorter than it takes to sleep and be woken.
  static std::optional<Incoming> Soon(const io::Descriptor& link);

  Incoming(Incoming&& other) noexcept;
  ~Incoming();

  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }
  io::Descriptor TakeAttached() { return std::move(attached_); }

 private:
  Incoming() = default;

  std::vector<std::byte> packet_;
  io::Descriptor attached_;
  std::span<const std::byte> bytes_;
  bool is_mapped_ = false;
};

// Reads the parts of a message in the order in which they were added.
class Parts {
 public:
  explicit Parts(std::span<const std::byte> bytes) : next_(bytes.data()) {}

  template <class T>
  const T& Next() {
    return Next<T>(1)[0];
  }
  template <class T>
  std::span<const T> Next(size_t count) {
    const auto* first = reinterpret_cast<const T*>(next_);
    next_ += Padded(count * sizeof(T));
    return {first, count};
  }
  template <class T>
  std::span<const T> All() {
    return Next<T>(Next<uint64_t>());
  }
  std::string_view Text() {
    const std::span<const char> text = All<char>();
    return {text.data(), text.size()};
  }

  static constexpr size_t Padded(size_t bytes) { return (bytes + 7) & ~size_t{7}; }

 private:
  const std::byte* next_;
};

}  // namespace fw::parallel
