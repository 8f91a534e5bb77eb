#include "tests/fuzz/checks/examiner.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/encoding.h"

namespace jobglot::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// The files that a user would save the documents as.
std::vector<std::string> FilesOf(const v1::TranslateResponse& reply, const BackendTraits& target) {
  std::vector<std::string> files;
  for (const v1::Document& document : reply.documents()) {
    if (files.empty() || target.document_separator.empty()) {
      files.push_back(document.content());
    } else {
      absl::StrAppend(&files.back(), target.document_separator, document.content());
    }
  }
  return files;
}

void CheckString(const FieldDescriptor& field, const std::string& text, Faults& faults) {
  if (IsUtf8(text)) return;
  faults.push_back({absl::StrCat(field.full_name(), " is not UTF-8"), absl::CHexEscape(text)});
}

// A native setting is passed on as it is, so only the manager's own limits hold for it.
bool IsNativeCountPastLimit(const v1::TranslateRequest& request,
                            const v1::DetranslateResponse& read) {
  return absl::StrContains(request.source().raw_content(), "native_configs") &&
         absl::StrContains(KindOfError(read.diagnostics()), "replicas are more than the limit");
}

}  // namespace

bool IsError(const v1::Diagnostic& diagnostic) {
  return diagnostic.severity() == v1::SEVERITY_ERROR;
}

void CheckStrings(const Message& message, Faults& faults) {
  const auto& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const bool is_string = field->type() == FieldDescriptor::TYPE_STRING;
    if (!is_string && field->type() != FieldDescriptor::TYPE_MESSAGE) continue;
    if (!field->is_repeated()) {
      is_string ? CheckString(*field, reflection.GetString(message, field), faults)
                : CheckStrings(reflection.GetMessage(message, field), faults);
      continue;
    }
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      is_string ? CheckString(*field, reflection.GetRepeatedString(message, field, i), faults)
                : CheckStrings(reflection.GetRepeatedMessage(message, field, i), faults);
    }
  }
}

std::string KindOf(const v1::Diagnostic& diagnostic) {
  std::string kind = diagnostic.message();
  if (const size_t open = kind.find('"'); open != std::string::npos)
    kind.replace(open, kind.rfind('"') + 1 - open, "X");
  std::erase_if(kind, [](char c) { return !absl::ascii_isalpha(c) && c != ' '; });
  return absl::StrCat(diagnostic.code(), " ", kind);
}

std::string KindOfError(const Diagnostics& diagnostics) {
  const auto error = absl::c_find_if(diagnostics, IsError);
  return error == diagnostics.end() ? "no error" : KindOf(*error);
}

std::string Summaries(const Diagnostics& diagnostics) {
  std::string text;
  for (const v1::Diagnostic& diagnostic : diagnostics) {
    absl::StrAppend(&text, diagnostic.code(), " [", diagnostic.field(), "] ", Summary(diagnostic),
                    "\n");
  }
  return text;
}

void Examiner::CheckReply(const std::string& step, const absl::Status& status, const Message& reply,
                          const Diagnostics& diagnostics) {
  CheckStrings(reply, faults_);
  if (!IsUtf8(status.message()))
    faults_.push_back({step + " gives a status that is not UTF-8", status.ToString()});
  const bool has_error = absl::c_any_of(diagnostics, IsError);
  if (has_error ? !absl::IsInvalidArgument(status) : !status.ok()) {
    faults_.push_back({absl::StrCat(step, " gives ", absl::StatusCodeToString(status.code()),
                                    " with ", KindOfError(diagnostics)),
                       status.ToString()});
  }
}

v1::DetranslateResponse Examiner::Read(const v1::Document& source,
                                       const v1::Submission& submission) {
  v1::DetranslateRequest request;
  *request.mutable_source() = source;
  *request.mutable_submission() = submission;
  v1::DetranslateResponse reply;
  const absl::Status status = engine_.Detranslate(request, reply);
  CheckReply("reading " + source.format(), status, reply, reply.diagnostics());
  return reply;
}

Passage Examiner::WriteAndRead(v1::TranslateRequest request, const BackendTraits& target) {
  request.set_target(target.name);
  if (target.needs_image && request.source().format() != target.name)
    request.set_image("example.com/app:1");
  // So that what is written for a job with a loss is looked at too.
  if (request.source().format() != target.name && !target.is_neutral()) request.add_allow("all");
  Passage passage;
  const absl::Status status = engine_.Translate(request, passage.reply);
  CheckReply("writing " + target.name, status, passage.reply, passage.reply.diagnostics());
  if (!status.ok()) return passage;

  std::vector<v1::Job> jobs;
  for (const std::string& file : FilesOf(passage.reply, target)) {
    passage.written += file;
    v1::Document document;
    document.set_format(target.name);
    document.set_raw_content(file);
    v1::DetranslateResponse read = Read(document);
    if (read.jobs().empty()) {
      if (IsNativeCountPastLimit(request, read)) return passage;
      faults_.push_back(
          {absl::StrCat(target.name, " refuses what it wrote: ", KindOfError(read.diagnostics())),
           absl::StrCat(Summaries(read.diagnostics()), "== written\n", file)});
      return passage;
    }
    for (v1::Job& job : *read.mutable_jobs()) jobs.push_back(std::move(job));
  }
  passage.jobs = std::move(jobs);
  return passage;
}

}  // namespace jobglot::fuzz
