#include "translators/core/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "translators/core/chars.h"
#include "translators/core/status_macros.h"

namespace jobglot {
namespace {

constexpr absl::string_view kUtf8 = "UTF-8";
constexpr absl::string_view kUtf8Mark = "\xEF\xBB\xBF";

struct ByteOrderMark {
  absl::string_view bytes;
  absl::string_view encoding;
};

// UTF-32LE comes before UTF-16LE, since its mark starts with the same two bytes.
constexpr auto kByteOrderMarks = std::to_array<ByteOrderMark>({
    {kUtf8Mark, kUtf8},
    {{"\xFF\xFE\0\0", 4}, "UTF-32LE"},
    {{"\0\0\xFE\xFF", 4}, "UTF-32BE"},
    {"\xFF\xFE", "UTF-16LE"},
    {"\xFE\xFF", "UTF-16BE"},
});

// Empty if the bytes have no byte order mark.
absl::string_view MarkedEncoding(absl::string_view bytes) {
  for (const ByteOrderMark& mark : kByteOrderMarks) {
    if (absl::StartsWith(bytes, mark.bytes)) return mark.encoding;
  }
  return "";
}

// iconv's own Shift JIS reads a backslash as a yen sign, which would break every script. Editors
// mean Microsoft's form of it, which does not.
std::string NameForIconv(absl::string_view encoding) {
  static constexpr auto kShiftJis = std::to_array<absl::string_view>(
      {"Shift_JIS", "Shift-JIS", "SJIS", "MS_Kanji", "csShiftJIS"});
  const bool is_shift_jis = absl::c_any_of(
      kShiftJis, [&](absl::string_view name) { return absl::EqualsIgnoreCase(name, encoding); });
  return std::string(is_shift_jis ? "CP932" : encoding);
}

// The text up to the first bytes that do not fit the encoding.
struct Decoded {
  std::string text;
  bool whole = false;
};

absl::StatusOr<Decoded> DecodeWithIconv(absl::string_view bytes, absl::string_view encoding,
                                        Report& report) {
  // iconv takes options after a slash, and skips other characters that cannot be in a name.
  static constexpr CharSet kInName = CharSet::AlnumAnd("-_.:");
  constexpr size_t kLongestName = 64;
  const bool is_name = encoding.size() <= kLongestName && kInName.HasAll(encoding);
  iconv_t converter = is_name ? iconv_open("UTF-8", NameForIconv(encoding).c_str()) : nullptr;
  if (!is_name || reinterpret_cast<intptr_t>(converter) == -1) {
    report.AddAt(Code::kInvalidValue, {"source.encoding"},
                 absl::StrCat(Quoted(encoding), " is not a known encoding"),
                 "give a name that `iconv --list` shows, such as windows-1252, GBK or UTF-16LE");
    return report.status();
  }
  Decoded decoded;
  char* input = const_cast<char*>(bytes.data());
  size_t input_left = bytes.size();
  // Converts until the input ends. With no input, it gives the characters that it has held back.
  const auto convert = [&](char** from) {
    std::array<char, 4096> block{};
    int error = E2BIG;
    while (error == E2BIG) {
      char* output = block.data();
      size_t room = block.size();
      error = iconv(converter, from, &input_left, &output, &room) == SIZE_MAX ? errno : 0;
      decoded.text.append(block.data(), output);
    }
    return error == 0;
  };
  decoded.whole = convert(&input) && convert(nullptr);
  iconv_close(converter);
  return decoded;
}

bool IsScalarValue(char32_t value) {
  return value < 0xD800 || (value > 0xDFFF && value <= 0x10FFFF);
}

// The size of the longest start of the text that is UTF-8.
size_t Utf8Run(absl::string_view text) {
  size_t run = RunWhere(text, [](uint8_t byte) { return byte < 0x80; });
  while (run < text.size()) {
    const size_t size = FirstCodePoint(text.substr(run)).size;
    if (size == 0) break;
    run += size;
  }
  return run;
}

Place PlaceOfByte(absl::string_view text, size_t offset) {
  return {"", static_cast<int>(absl::c_count(text.substr(0, offset), '\n')) + 1};
}

std::string WithPlainLineEnds(std::string text) {
  if (!absl::StrContains(text, '\r')) return text;
  if (!absl::StrContains(text, '\n')) return absl::StrReplaceAll(text, {{"\r", "\n"}});
  // Twice converted, a line ends in CR CR LF.
  return absl::StrReplaceAll(text, {{"\r\r\n", "\n"}, {"\r\n", "\n"}});
}

// `can_state` says whether the user could name another encoding.
absl::StatusOr<std::string> DecodeAs(absl::string_view bytes, absl::string_view encoding,
                                     bool can_state, Report& report) {
  if (const absl::string_view marked = MarkedEncoding(bytes); !marked.empty()) {
    encoding = marked;
    can_state = false;
  }
  Decoded decoded;
  if (encoding == kUtf8) {
    decoded = {std::string(bytes), true};
  } else {
    JOBGLOT_ASSIGN_OR_RETURN(decoded, DecodeWithIconv(bytes, encoding, report));
  }
  std::string& text = decoded.text;
  const auto fix = [&](absl::string_view examples) {
    return absl::StrCat("save the file as UTF-8",
                        can_state ? ", or say how it was saved with --encoding NAME, such as " : "",
                        can_state ? examples : "");
  };
  if (const size_t nul = text.find('\0'); nul != std::string::npos) {
    report.AddAt(Code::kSyntaxError, PlaceOfByte(text, nul),
                 absl::StrCat("the file holds a NUL byte, so it is not text in ", encoding),
                 absl::StrCat("if it is no program or archive, ", fix("UTF-16LE")));
    return report.status();
  }
  if (const size_t run = Utf8Run(text); run < text.size() || !decoded.whole) {
    report.AddAt(Code::kSyntaxError, PlaceOfByte(WithPlainLineEnds(text.substr(0, run)), run),
                 absl::StrCat("this line is not text in ", encoding), fix("windows-1252 or GBK"));
    return report.status();
  }
  size_t marks = 0;
  while (absl::StartsWith(absl::string_view(text).substr(marks), kUtf8Mark))
    marks += kUtf8Mark.size();
  text.erase(0, marks);
  return WithPlainLineEnds(std::move(text));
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

bool IsUtf8(absl::string_view text) { return Utf8Run(text) == text.size(); }

absl::StatusOr<std::string> DecodeText(absl::string_view bytes, absl::string_view encoding,
                                       Report& report) {
  return DecodeAs(bytes, encoding.empty() ? kUtf8 : encoding, /*can_state=*/true, report);
}

absl::StatusOr<std::string> DecodeText(absl::string_view bytes, Report& report) {
  return DecodeAs(bytes, kUtf8, /*can_state=*/false, report);
}

}  // namespace jobglot
