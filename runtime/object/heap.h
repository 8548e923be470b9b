// The part of the collector that standard modules and the command line may use.

#pragma once

#include "gc/collector.h"
#include "gc/heap.h"

namespace fw::heap {

using gc::AddPressure, gc::Batch, gc::ExternalMemory, gc::WillWrite;
using gc::Collect, gc::CollectIfRequested, gc::RequestCollection;
using gc::GetStatistics, gc::LiveBytes, gc::MemoryLimit, gc::Options, gc::Scope, gc::Statistics;

}  // namespace fw::heap
