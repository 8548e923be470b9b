#include "runtime/bytecode/verifier.h"

#include <fmt/core.h>

#include <map>
#include <set>
#include <vector>

namespace fw::bytecode {
namespace {

// What a slot is known to hold.
enum class Holds : uint8_t { kNothing, kInt, kWord, kDeci32, kDeci, kTag, kPayload };
using Frame = std::vector<Holds>;

Holds PartOf(Kind kind, int part) {
  switch (kind) {
    case Kind::kI8:
    case Kind::kI32: return Holds::kInt;
    case Kind::kF32: return Holds::kDeci32;
    case Kind::kF64: return Holds::kDeci;
    case Kind::kDyn: return part == 0 ? Holds::kTag : Holds::kPayload;
    default: return Holds::kWord;
  }
}

class Verifier {
 public:
  explicit Verifier(const Function& function) : function_(function) {}

  std::optional<std::string> Run() {
    Frame frame(function_.frame_size);
    int32_t slot = 0;
    for (const Kind kind : function_.ParameterKinds()) {
      Touch(frame, {0, slot, kind, true});
      slot += SlotCount(kind);
    }
    Reach(0, frame);
    while (!flaw_ && !pending_.empty()) {
      at_ = pending_.extract(pending_.begin()).value();
      Follow(frames_[at_]);
    }
    return flaw_;
  }

 private:
  void Flag(std::string_view what) {
    if (!flaw_) flaw_ = fmt::format("{}, instruction {}: {}", function_.name, at_, what);
  }

  // Runs on from `at_` to the end of a straight run of instructions.
  void Follow(Frame frame) {
    for (; !flaw_; ++at_) {
      if (at_ >= std::ssize(function_.code)) return Flag("the code runs off its end");
      const Instruction& instruction = function_.code[at_];
      if (instruction.code >= Instruction::kCodeCount ||
          !instruction.info().Takes(instruction.kind(), instruction.variant())) {
        return Flag("there is no such instruction");
      }
      ForEachAccess(instruction, function_.type->results,
                    [&](const Access& access) { Touch(frame, access); });
      const bool ends = (instruction.info().traits & kEnds) != 0;
      if (instruction.OperandRole(0) == Role::kTarget) {
        Reach(at_ + instruction.a, frame);
        if (!ends) return Reach(at_ + 1, frame);
      }
      if (instruction.op() == Op::kSwitch) {
        for (int64_t i = 0; i <= instruction.d; ++i) Reach(at_ + 1 + i, frame);
        return;
      }
      if (ends) return;
    }
  }

  void Touch(Frame& frame, const Access& access) {
    if (access.slot < 0 || access.slot + SlotCount(access.kind) > function_.frame_size) {
      return Flag("a slot is outside the frame");
    }
    for (int part = 0; part < SlotCount(access.kind); ++part) {
      Holds& holds = frame[access.slot + part];
      if (access.is_write) holds = PartOf(access.kind, part);
      if (holds != PartOf(access.kind, part))
        Flag(fmt::format("slot {} does not hold what is read", access.slot));
    }
  }

  void Reach(int64_t target, const Frame& frame) {
    if (target < 0 || target >= std::ssize(function_.code)) return Flag("a jump leaves the code");
    const auto [known, is_new] = frames_.try_emplace(target, frame);
    if (is_new) pending_.insert(target);
    for (size_t slot = 0; slot < frame.size(); ++slot) {
      if (known->second[slot] == frame[slot] || known->second[slot] == Holds::kNothing) continue;
      known->second[slot] = Holds::kNothing;
      pending_.insert(target);
    }
  }

  const Function& function_;
  int64_t at_ = 0;
  std::map<int64_t, Frame> frames_;
  std::set<int64_t> pending_;
  std::optional<std::string> flaw_;
};

}  // namespace

std::optional<std::string> Verify(const Function& function) { return Verifier(function).Run(); }

}  // namespace fw::bytecode
