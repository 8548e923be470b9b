// With FW_SCHEDULE_SEED set, whatever the outside world may decide is chosen at random: the order
// of events, spurious wakes, and how much a read brings.
//
// Invariant: it keeps every order that scripts are promised, so it changes no correct result.

#pragma once

#include <cstddef>

namespace fw::sched {

class TaskQueue;

extern constinit bool is_exploring;

void ExploreIfAsked();

// From 0, and below `sides`.
size_t Roll(size_t sides);

// False unless exploring.
inline bool Perhaps(size_t one_in) { return is_exploring && Roll(one_in) == 0; }

// Moves each of the `count` tasks from `first` on to any place from `first` on.
void Scatter(TaskQueue& queue, size_t first, size_t count);

}  // namespace fw::sched
