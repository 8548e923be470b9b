#!/bin/bash
set -euo pipefail
diff <(printf '2999900\n2999950\n') <("$1" run --max-heap=32 tests/limits/queues.fw)
