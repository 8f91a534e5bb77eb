// HMAC-SHA256 (RFC 2104 and FIPS 180-4). A library's would not fit in the runtime.
#ifndef JOBGLOT_RUNTIME_WIRE_HMAC_H_
#define JOBGLOT_RUNTIME_WIRE_HMAC_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace jobglot::run {

inline constexpr size_t kDigestSize = 32;

std::string Hmac(std::string_view key, std::string_view message);
// The first four bytes of that, as a number.
uint32_t HmacNumber(std::string_view key, std::string_view message);
// Compares in a time that does not depend on where the two differ.
bool SameDigest(std::string_view a, std::string_view b);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_WIRE_HMAC_H_
