#include "translators/core/encoding.h"

#include <algorithm>
#include <array>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"

namespace jobglot {
namespace {

constexpr absl::string_view kUtf8Mark = "\xEF\xBB\xBF";

// Bytes 0x80 to 0x9F; from 0xA0 on, Windows-1252 agrees with Unicode.
constexpr std::array<char16_t, 32> kWindows1252 = {
    0x20AC, 0xFFFD, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
    0x2039, 0x0152, 0xFFFD, 0x017D, 0xFFFD, 0xFFFD, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
    0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0xFFFD, 0x017E, 0x0178};

struct WideEncoding {
  size_t width;
  bool big_endian;
};

bool IsScalarValue(char32_t value) {
  return value < 0xD800 || (value > 0xDFFF && value <= 0x10FFFF);
}

void AppendUtf8(char32_t value, std::string& text) {
  if (value < 0x80) {
    text += static_cast<char>(value);
    return;
  }
  int following = value < 0x800 ? 1 : 2;
  if (value >= 0x10000) following = 3;
  text += static_cast<char>((0xFF80 >> following) | (value >> (6 * following)));
  while (following-- > 0) text += static_cast<char>(0x80 | ((value >> (6 * following)) & 0x3F));
}

char32_t UnitAt(absl::string_view bytes, size_t offset, WideEncoding encoding) {
  char32_t unit = 0;
  for (size_t i = 0; i < encoding.width; ++i) {
    const size_t index = encoding.big_endian ? i : encoding.width - 1 - i;
    unit = unit << 8 | static_cast<unsigned char>(bytes[offset + index]);
  }
  return unit;
}

// Every job file starts with a byte order mark or an ASCII character, and either gives it away.
std::optional<WideEncoding> DetectWide(absl::string_view bytes) {
  for (const WideEncoding encoding : {WideEncoding{4, false}, {4, true}, {2, false}, {2, true}}) {
    if (bytes.size() < encoding.width) continue;
    const char32_t first = UnitAt(bytes, 0, encoding);
    if (first == 0xFEFF || (first > 0 && first < 0x80)) return encoding;
  }
  return std::nullopt;
}

// Stops at the first fault.
bool DecodeWide(absl::string_view bytes, WideEncoding encoding, std::string& text) {
  size_t offset = 0;
  for (; offset + encoding.width <= bytes.size(); offset += encoding.width) {
    char32_t value = UnitAt(bytes, offset, encoding);
    if (encoding.width == 2 && value >> 10 == 0x36 && offset + 4 <= bytes.size()) {
      offset += 2;
      const char32_t low = UnitAt(bytes, offset, encoding);
      if (low >> 10 != 0x37) return false;
      value = 0x10000 + ((value & 0x3FF) << 10 | (low & 0x3FF));
    }
    if (!IsScalarValue(value)) return false;
    AppendUtf8(value, text);
  }
  return offset == bytes.size();
}

// Byte by byte, as files that several editors have touched mix the two.
std::string DecodeWindows1252(absl::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t size = FirstCodePoint(bytes).size;
    const auto byte = static_cast<unsigned char>(bytes.front());
    if (size > 0) {
      text.append(bytes.data(), size);
    } else {
      AppendUtf8(byte < 0xA0 ? kWindows1252.at(byte - 0x80) : byte, text);
    }
    bytes.remove_prefix(std::max<size_t>(size, 1));
  }
  return text;
}

int LineAtEnd(absl::string_view text) {
  return static_cast<int>(std::count(text.begin(), text.end(), '\n')) + 1;
}

}  // namespace

CodePoint FirstCodePoint(absl::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xC2 || lead > 0xF4) return {};
  size_t size = lead < 0xE0 ? 2 : 3;
  if (lead >= 0xF0) size = 4;
  if (text.size() < size) return {};
  char32_t value = lead & (0x7F >> size);
  for (size_t i = 1; i < size; ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte >> 6 != 2) return {};
    value = value << 6 | (byte & 0x3F);
  }
  const bool overlong = (size == 3 && value < 0x800) || (size == 4 && value < 0x10000);
  return overlong || !IsScalarValue(value) ? CodePoint{} : CodePoint{value, size};
}

bool IsUtf8(absl::string_view text) {
  text.remove_prefix(RunWhere(text, [](uint8_t byte) { return byte < 0x80; }));
  while (!text.empty()) {
    const size_t size = FirstCodePoint(text).size;
    if (size == 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

absl::StatusOr<std::string> DecodeText(absl::string_view bytes, Report& report) {
  std::string text;
  if (const std::optional<WideEncoding> wide = DetectWide(bytes)) {
    if (!DecodeWide(bytes, *wide, text)) {
      report.AddAt(
          Code::kSyntaxError, {"", LineAtEnd(text)},
          absl::StrCat("the file starts as UTF-", wide->width * 8, ", but breaks off here"),
          "save it again as UTF-8");
      return report.status();
    }
  } else {
    text = IsUtf8(bytes) ? std::string(bytes) : DecodeWindows1252(bytes);
  }
  while (absl::StartsWith(text, kUtf8Mark)) text.erase(0, kUtf8Mark.size());
  if (const size_t nul = text.find('\0'); nul != std::string::npos) {
    report.AddAt(Code::kSyntaxError, {"", LineAtEnd(absl::string_view(text).substr(0, nul))},
                 "the file holds a NUL byte, so it is not text",
                 "give the job's script or manifest, not a program or an archive");
    return report.status();
  }
  if (!absl::StrContains(text, '\r')) return text;
  if (!absl::StrContains(text, '\n')) return absl::StrReplaceAll(text, {{"\r", "\n"}});
  // Twice converted, a line ends in CR CR LF.
  return absl::StrReplaceAll(text, {{"\r\r\n", "\n"}, {"\r\n", "\n"}});
}

}  // namespace jobglot
