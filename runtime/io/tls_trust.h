// Which authorities a TLS client trusts.
//
// Invariant: a bundle of the system's, which takes 50 ms to parse, is read only for a chain whose
// authority is not in the folder that OpenSSL searches on demand.

#pragma once

#include <string>

struct ssl_ctx_st;

namespace fw::io {

// Makes `context` verify its peers against the PEM file `authority`, or if that is empty against
// the system's authorities and $SSL_CERT_FILE. False, with OpenSSL's error queued, if it will not
// load.
bool Trust(ssl_ctx_st* context, const std::string& authority);

// Changes whenever one of the files that Trust reads does.
std::string VersionOfAuthorities(const std::string& authority = {});

// For a result of SSL_get_verify_result.
const char* ExplainVerdict(long verdict);

}  // namespace fw::io
