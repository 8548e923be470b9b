#include "stdlib/crypto/crypto.h"

namespace fw::stdlib {

void DefineCrypto(Module& m) {
  DefineDigests(m);
  DefineSecrets(m);
}

}  // namespace fw::stdlib
