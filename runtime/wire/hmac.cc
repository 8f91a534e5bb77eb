#include "runtime/wire/hmac.h"

#include <array>
#include <bit>

#include "runtime/base/text.h"

namespace jobglot::run {
namespace {

constexpr size_t kBlockSize = 64;
using HashState = std::array<uint32_t, 8>;

constexpr HashState kFirstState = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                   0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
constexpr uint32_t kRoundConstants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

uint32_t BigEndianWord(const char* bytes) {
  uint32_t word = 0;
  for (int i = 0; i < 4; ++i) word = word << 8 | static_cast<uint8_t>(bytes[i]);
  return word;
}

void AppendBigEndian(std::string& bytes, uint64_t value, int size) {
  while (size-- > 0) bytes += static_cast<char>(value >> (8 * size));
}

void HashBlock(const char* block, HashState& state) {
  using std::rotr;
  uint32_t w[64];
  for (size_t i = 0; i < 16; ++i) w[i] = BigEndianWord(block + 4 * i);
  for (size_t i = 16; i < 64; ++i) {
    w[i] = w[i - 16] + (rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
           (rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ w[i - 2] >> 10);
  }
  HashState next = state;
  for (size_t i = 0; i < 64; ++i) {
    const auto [a, b, c, d, e, f, g, h] = next;
    const uint32_t t1 = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) +
                        kRoundConstants[i] + w[i];
    const uint32_t t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    next = {t1 + t2, a, b, c, d + t1, e, f, g};
  }
  for (size_t i = 0; i < state.size(); ++i) state[i] += next[i];
}

std::string Sha256(Pieces pieces) {
  std::string bytes = Cat(pieces);
  const uint64_t bits = bytes.size() * 8;
  bytes += '\x80';
  while (bytes.size() % kBlockSize != kBlockSize - 8) bytes += '\0';
  AppendBigEndian(bytes, bits, 8);
  HashState state = kFirstState;
  for (size_t at = 0; at < bytes.size(); at += kBlockSize) HashBlock(&bytes[at], state);
  std::string digest;
  for (const uint32_t word : state) AppendBigEndian(digest, word, 4);
  return digest;
}

std::string PaddedKey(std::string_view key, char pad) {
  std::string block = key.size() > kBlockSize ? Sha256({key}) : Cat({key});
  block.resize(kBlockSize);
  for (char& byte : block) byte ^= pad;
  return block;
}

}  // namespace

std::string Hmac(std::string_view key, std::string_view message) {
  return Sha256({PaddedKey(key, 0x5c), Sha256({PaddedKey(key, 0x36), message})});
}

uint32_t HmacNumber(std::string_view key, std::string_view message) {
  return BigEndianWord(Hmac(key, message).data());
}

bool SameDigest(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  volatile char difference = 0;
  for (size_t i = 0; i < a.size(); ++i) difference = difference | (a[i] ^ b[i]);
  return difference == 0;
}

}  // namespace jobglot::run
