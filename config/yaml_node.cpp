#include "config/yaml_node.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "base/file.h"

namespace cairn::config {
namespace {

using Kind = YamlNode::Kind;

// Aliases can multiply a small file many times over, so the tree has a limit of its own.
constexpr size_t kMaxTreeBytes = 32_MiB;

// Valid YAML that is not accepted. An exception is the only way to stop yaml-cpp from a handler.
struct Refusal : YAML::Exception {
  using YAML::Exception::Exception;
};

class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string_view file_name) : file_name_(file_name) {}

  std::string where(const YAML::Mark& mark) const { return fmt::format("{}:{}", file_name_, mark.line + 1); }

  YamlNode take_root() { return std::move(root_).value_or(YamlNode{.where = where(YAML::Mark())}); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (root_)
      throw Refusal(mark,
                    "a second YAML document starts here; check for a stray --- or comma, or an indented first line");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(make_node(Kind::empty, mark, kPlainTag), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    YamlNode node = make_node(Kind::scalar, mark, tag);
    node.text = text;
    node.quoted = tag == kQuotedTag;
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    mark_ = mark;
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw Refusal(mark, "this alias refers to a value that contains it");
    YamlNode node = copy(found->second);
    node.where = where(mark);
    add(std::move(node), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({make_node(Kind::list, mark, tag), anchor});
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({make_node(Kind::section, mark, tag), anchor});
  }
  void OnMapEnd() override { close(); }

 private:
  // What yaml-cpp reports for a value without a tag.
  static constexpr std::string_view kPlainTag = "?";
  static constexpr std::string_view kQuotedTag = "!";

  // A list or section whose end has not come yet.
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
    std::optional<YamlNode> key = {};  // still without its value
  };

  YamlNode make_node(Kind kind, const YAML::Mark& mark, std::string_view tag) {
    mark_ = mark;
    if (tag != kPlainTag && tag != kQuotedTag && !tag.starts_with("tag:yaml.org,2002:")) {
      throw Refusal(mark, fmt::format("tags such as {:?} are not supported; write the value itself", tag));
    }
    YamlNode node{.kind = kind, .where = where(mark)};
    charge(node, open_.size());
    return node;
  }

  YamlNode copy(const YamlNode& node) {
    charge(node, open_.size());
    return node;
  }

  // Counts `node`, which lies `depth` levels down, against the limits.
  void charge(const YamlNode& node, size_t depth) {
    tree_bytes_ += sizeof node + node.where.size() + node.key.size() + node.text.size();
    if (tree_bytes_ > kMaxTreeBytes) throw Refusal(mark_, "too many values, counting those that aliases repeat");
    if (depth > kMaxYamlDepth) throw Refusal(mark_, fmt::format("nested more than {} levels deep", kMaxYamlDepth));
    for (const YamlNode& child : node.children) charge(child, depth + 1);
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    add(std::move(closed.node), closed.anchor);
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = copy(node);
    if (open_.empty()) {
      root_ = std::move(node);
    } else if (open_.back().node.kind == Kind::list) {
      open_.back().node.children.push_back(std::move(node));
    } else {
      add_to_section(open_.back(), std::move(node));
    }
  }

  // Keys and values come in turn. A value takes its key's line, which is the one that people look for.
  void add_to_section(Open& section, YamlNode node) {
    if (!section.key) {
      if (node.kind != Kind::scalar) throw Refusal(mark_, "expected a key; quote a value that starts with [, { or :");
      section.key = std::move(node);
      return;
    }
    node.key = std::move(section.key->text);
    node.where = std::move(section.key->where);
    section.key.reset();
    section.node.children.push_back(std::move(node));
  }

  std::string_view file_name_;
  YAML::Mark mark_;  // of the latest event
  size_t tree_bytes_ = 0;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  std::optional<YamlNode> root_;
};

}  // namespace

Result<YamlNode> parse_yaml(const std::string& bytes, std::string_view file_name) {
  if (bytes.size() > kMaxYamlBytes) {
    return fail(Errc::invalid_argument, "{}:1: the file is larger than 1 MiB; check that it is the right one",
                file_name);
  }
  // yaml-cpp would see one line, and after an opening comment that means an empty document.
  if (bytes.contains('\r') && !bytes.contains('\n')) {
    return fail(Errc::invalid_argument, "{}:1: lines end in CR alone; save the file with LF or CRLF", file_name);
  }

  TreeBuilder builder(file_name);
  try {
    std::istringstream stream(bytes);
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const Refusal& refusal) {
    return fail(Errc::invalid_argument, "{}: {}", builder.where(refusal.mark), refusal.msg);
  } catch (const YAML::Exception& error) {
    return fail(Errc::invalid_argument,
                "{}: not valid YAML: {:?}; check for tabs, no-break spaces, uneven indents and open brackets, and "
                "quote values that hold any of []{{}}:#*`",
                builder.where(error.mark), error.msg);
  }
  return builder.take_root();
}

Result<YamlNode> load_yaml(const std::filesystem::path& file) {
  const std::string bytes = CAIRN_TRY_SYNC(read_file(file, kMaxYamlBytes + 1));
  return parse_yaml(bytes, file.string());
}

}  // namespace cairn::config
