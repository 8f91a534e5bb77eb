#include "runtime/base/environment.h"

#include <unistd.h>

#include <cstdlib>
#include <string>

namespace jobglot::run {
namespace {

int FindVariable(const Words& entries, std::string_view name) {
  for (const std::string& entry : entries) {
    if (entry.size() > name.size() && entry[name.size()] == '=' && entry.starts_with(name)) {
      return &entry - entries.data();
    }
  }
  return -1;
}

}  // namespace

Environment Environment::Current() {
  Environment current;
  for (const char* const* entry = environ; *entry != nullptr; ++entry)
    AddWord(current.entries, {*entry});
  return current;
}

bool Environment::Has(std::string_view name) const { return FindVariable(entries, name) >= 0; }

std::string_view Environment::Get(std::string_view name) const {
  const int at = FindVariable(entries, name);
  return at < 0 ? "" : entries[at].c_str() + name.size() + 1;
}

int64_t Environment::Number(std::string_view name, int64_t fallback) const {
  return ParseNumber(Get(name)).value_or(fallback);
}

void Environment::Set(std::string_view name, Piece value) {
  if (const int at = FindVariable(entries, name); at >= 0) {
    entries[at] = Cat({name, "=", value});
  } else {
    AddWord(entries, {name, "=", value});
  }
}

void Environment::Unset(std::string_view name) {
  if (const int at = FindVariable(entries, name); at >= 0) entries.erase(entries.begin() + at);
}

void Environment::Apply(std::string_view change) {
  if (change.find('=') == std::string_view::npos) return Unset(change);
  const std::string_view name = ConsumeUntil(change, '=');
  Set(name, change);
}

std::string_view GetVariable(const char* name) {
  const char* value = getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace jobglot::run
