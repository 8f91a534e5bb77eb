// Collects the diagnostics of one translation, and counts what it builds against the call's budget.
#ifndef JOBGLOT_TRANSLATORS_CORE_REPORT_H_
#define JOBGLOT_TRANSLATORS_CORE_REPORT_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "jobglot/v1/queue.pb.h"
#include "jobglot/v1/translation_service.pb.h"
#include "translators/core/codes.h"
#include "translators/core/output_budget.h"
#include "translators/core/source_map.h"

namespace jobglot {

class Allowances;

// The `file` of a diagnostic whose place is kOnCommandLine.
inline constexpr const char* kCommandLineFile = "<command line>";

// A message says what happened and a hint what to do; each is a sentence in lower case, without a
// full stop. Neither may hold the value of a variable or a secret. Show other text with Quoted().
//
// A finding whose impact is IMPACT_RESULT is a refusal, unless it is allowed. It has the severity
// of an error, but counts as one only after EnforceRefusals(), so that the work goes on until then.
//
// The functions that add one are marked as cold, so that the compiler keeps the code that words a
// finding out of the way of the code that runs.
class Report {
 public:
  static constexpr int kDefaultCapacity = 500;

  Report() = default;
  // Past `capacity`, diagnostics are only counted; an error still displaces a lesser one.
  explicit Report(int capacity) : capacity_(capacity) {}
  Report(int capacity, OutputBudget& budget) : capacity_(capacity), budget_(&budget) {}
  // Keeps its diagnostics to itself, but spends as `payer` does, which may be null.
  Report(int capacity, Report* payer) : capacity_(capacity), payer_(payer) {}

  // About a field of the Job.
  [[gnu::cold]] void Add(Finding finding, absl::string_view field, std::string message,
                         std::string hint = "");

  // About one line, from 1, of a field that holds a script.
  [[gnu::cold]] void AddAtLine(Finding finding, absl::string_view field, int text_line,
                               std::string message, std::string hint = "");

  // The number by which the user knows that line: in the input file, if the field's lines can be
  // traced to one, and otherwise in the field.
  int LineForUser(absl::string_view field, int text_line) const {
    if (origins_ == nullptr) return text_line;
    const int line = origins_->Find(field, text_line).line;
    return line >= text_line && line != origins_->Find(field, text_line + 1).line ? line
                                                                                  : text_line;
  }

  // About a place in the file that is being read.
  [[gnu::cold]] void AddAt(Finding finding, const Place& place, std::string message,
                           std::string hint = "");

  // A verdict on one job, with the diagnostic on its queue that follows from it, if any.
  void AddAdmission(v1::Admission admission, std::string hint);
  std::vector<v1::Admission> ReleaseAdmissions() { return std::exchange(admissions_, {}); }

  // Notes what must exist before the job is submitted. `detail` is a version, or else a key.
  void Require(v1::RequirementKind kind, absl::string_view name, absl::string_view detail = "") {
    needs_.push_back({kind, std::string(name), std::string(detail)});
  }
  // Notes that one of the documents creates it.
  void Provide(v1::RequirementKind kind, absl::string_view name) {
    provided_.emplace_back(kind, name);
  }
  // Those that no document provides: sorted, each once, and of a version only the highest.
  std::vector<v1::Requirement> Requirements() const;

  // A diagnostic that was made elsewhere.
  void Adopt(v1::Diagnostic diagnostic);

  // Counts bytes that are about to be built. Returns false, with an error about the Job's `field`,
  // once the budget is exhausted. A report that has no budget, as for a trial run of a writer, may
  // spend a fixed amount.
  bool Spend(int64_t bytes, absl::string_view field = "");
  // Call this before each copy of text whose number of copies the job decides. A copy counts
  // several times over, since it may yet be quoted and escaped.
  bool SpendOnCopy(size_t bytes, absl::string_view field);
  // Replaces all that was spent since spent() gave `mark` with the real size of the result.
  bool Settle(int64_t mark, int64_t bytes) { return Spend(bytes - (spent() - mark)); }
  int64_t spent() const { return payer_ == nullptr ? spent_ : payer_->spent(); }
  // How much more may be spent.
  int64_t room() const;

  // Fields are located through `origins` from now on; with null they stand for themselves.
  void set_origins(const SourceMap* origins) { origins_ = origins; }

  // Findings are marked as allowed through `allowances` from now on. May be null.
  void set_allowances(const Allowances* allowances) { allowances_ = allowances; }

  // Makes a refusal of every warning so far that is not allowed, and counts each as an error.
  void RefuseLoss();

  // Counts every refusal so far as an error, and adds to its hint how to allow it. Call it once.
  void EnforceRefusals();

  bool has_errors() const { return errors_ > 0; }
  int error_count() const { return errors_; }
  // Among those that were kept.
  bool Has(Code code) const;

  // OK, or INVALID_ARGUMENT with the cause, place and fix of the first errors.
  absl::Status status() const;

  const std::vector<v1::Diagnostic>& diagnostics() const { return diagnostics_; }

  // Hands over the diagnostics, with a last one that counts those that did not fit.
  std::vector<v1::Diagnostic> Release();

 private:
  struct Need {
    v1::RequirementKind kind;
    std::string name;
    std::string detail;
  };

  // Whether a diagnostic of this severity would be kept.
  bool HasRoomFor(v1::Severity severity) const;
  // Whether the place of a new diagnostic is worth looking up.
  bool NeedsPlace(const v1::Diagnostic& diagnostic) const;
  void Omit(const v1::Diagnostic& diagnostic);
  Report& FirstPayer() { return payer_ == nullptr ? *this : payer_->FirstPayer(); }

  int capacity_ = kDefaultCapacity;
  OutputBudget* budget_ = nullptr;
  Report* payer_ = nullptr;
  int64_t spent_ = 0;
  bool overspent_ = false;
  int errors_ = 0;
  int pending_refusals_ = 0;
  int omitted_ = 0;
  v1::Severity worst_omitted_ = v1::SEVERITY_UNSPECIFIED;
  bool omitted_hard_error_ = false;
  bool omitted_unallowed_warning_ = false;
  int lesser_kept_ = 0;
  const SourceMap* origins_ = nullptr;
  const Allowances* allowances_ = nullptr;
  std::vector<v1::Diagnostic> diagnostics_;
  std::vector<v1::Admission> admissions_;
  std::vector<Need> needs_;
  std::vector<std::pair<v1::RequirementKind, std::string>> provided_;
};

// Whether the diagnostic says that there is no job, as opposed to one that could be allowed.
inline bool IsHardError(const v1::Diagnostic& diagnostic) {
  return diagnostic.severity() == v1::SEVERITY_ERROR &&
         diagnostic.impact() == v1::IMPACT_UNSPECIFIED;
}

// "line 3: PATH: MESSAGE (HINT)", without what the diagnostic lacks.
std::string Summary(const v1::Diagnostic& diagnostic);

// A user's text for a message: in quotes, on one line, cut if long, with control characters
// escaped.
std::string Quoted(absl::string_view text);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_REPORT_H_
