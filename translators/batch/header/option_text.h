// The values of a batch manager's options, where one of Jobglot's own files gives them.

namespace jobglot::batch {

// Whether an option, as a key of such a file names it, can stand without a value.
using IsFlag = std::function<bool(absl::string_view key)>;

// `options` maps options' names to values. Makes a string of each value that YAML's types would
// change: `account: 0123` is not 83, and `qos: no` is not false. A flag keeps its boolean, and so do
// the words true and false.
void KeepOptionsAsWritten(const IsFlag& is_flag, document::Node& options);

// The same where only true and false are ever booleans.
inline void KeepValuesAsWritten(document::Node& options) {
  KeepOptionsAsWritten([](absl::string_view /*key*/) { return false; }, options);
}

}  // namespace jobglot::batch
