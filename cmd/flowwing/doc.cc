// `flowwing doc`

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/doc/pages.h"
#include "cmd/flowwing/files.h"

namespace fw::cmd {

int Document(const std::string& name) {
  Print(doc::PageOn(name));
  return 0;
}

}  // namespace fw::cmd
