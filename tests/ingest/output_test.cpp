#include "formats/file/output_file.hpp"
#include "formats/file/output_folder.hpp"
#include "ingest/inputs.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

Table embeddings_table(const Texts& ids, float first = 0.1F) {
  const auto values = std::make_shared<std::vector<float>>(2 * ids.size(), -2.5F);
  values->front() = first;
  return {{{"node", ids}, {"e", Vectors{{values, values->data()}, std::ssize(ids), 2}}}};
}

Index files_in(const std::filesystem::path& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

TEST(WriteTable, TextFormats) {
  const Scratch scratch;
  const auto written = [&](const Table& table, const char* name, const Options& options = {}) {
    write_table(table, scratch / name, options);
    return contents_of(scratch / name);
  };
  EXPECT_EQ(written(embeddings_table({"a,\"b\""}), "e.csv"),
            "node,e0,e1\n\"a,\"\"b\"\"\",0.1,-2.5\n");
  EXPECT_EQ(written(embeddings_table({"a b"}), "e.TSV"), "node\te0\te1\na b\t0.1\t-2.5\n");
  EXPECT_EQ(written(embeddings_table({"a"}), "e.vec"), "1 2\na 0.1 -2.5\n");
  const Table scores = {
      {{"id", Texts{"=1+1", "-x"}}, {"score", std::vector<double>{0.9F, -1.0 / 3}}}};
  EXPECT_EQ(written(scores, "s.csv"), "id,score\n\"'=1+1\",0.9\n-x,-0.3333333333333333\n");
  EXPECT_EQ(written(scores, "s.csv", {{"exact", true}}),
            "id,score\n=1+1,0.9\n-x,-0.3333333333333333\n");
  EXPECT_EQ(written(scores, "s.csv", {{"spreadsheet", true}}),
            "\xEF\xBB\xBFid,score\n\"'=1+1\",0.9\n\"'-x\",-0.3333333333333333\n");
}

TEST(WriteTable, ARefusalLeavesTheOldFileAndNothingElse) {
  const Scratch scratch;
  const std::map<std::string, std::string> unfit = {
      {"e.tsv", "a\tb"}, {"e.vec", "a b"}, {"e.npy", "a\nb"}, {"e.npz", std::string(1, '\0')}};
  for (const auto& entry : unfit) {
    const auto path = scratch.write(entry.first, "old");
    EXPECT_THAT(
        [&] {
          write_table(embeddings_table({"fine", entry.second}), path);
        },
        fails_with("cannot hold"));
    EXPECT_EQ(contents_of(path), "old");
  }
  EXPECT_THAT([&] { write_table(embeddings_table({"a"}, std::nanf("")), scratch / "e.csv"); },
              fails_with<Error>("not all finite"));
  EXPECT_THAT([&] { write_table(embeddings_table({"a"}), scratch / "e.ods"); },
              fails_with<UsageError>("the formats are"));
  EXPECT_THAT(
      [&] {
        write_table({{{"node", Texts{"a"}}}}, scratch / "e.npy");
      },
      fails_with<UsageError>("only embeddings"));
  EXPECT_THAT([&] { write_file(scratch / "absent/e.csv", ""); }, fails_with<FileError>("absent"));
  EXPECT_EQ(files_in(scratch / ""), 4);
}

TEST(FolderLock, KeepsOthersOutAndLeavesNoEmptyFolder) {
  const Scratch scratch;
  {
    const FolderLock lock(scratch / "out");
    EXPECT_THAT([&] { FolderLock(scratch / "out"); }, fails_with<Error>("Another process"));
    EXPECT_TRUE(std::filesystem::exists(scratch / "out"));
  }
  EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
}

TEST(FolderLock, RemovesWhatAKillLeftButNotWhatIsBeingWritten) {
  const Scratch scratch;
  scratch.write(".graphkeel-partial-1-0", "half");
  OutputFile report(scratch / "report.html");
  const FolderLock lock(scratch / "");
  report.commit();
  EXPECT_EQ(files_in(scratch / ""), 1);
}

class TensorFiles : public ReadingTest {
 protected:
  TensorFiles() {
    file_.tensors.set("numbers", Array<double>{1.5, 2});
    file_.tensors.set("none", Array<float>());
    file_.tensors.set_text("a text", "odd");
    write_tensor_file(file_, scratch_ / "model");
    bytes_ = contents_of(scratch_ / "model");
  }
  auto opening(const std::string& bytes) {
    return [path = scratch_.write("changed", bytes)] { read_tensor_file(path); };
  }

  TensorFile file_{{}, {{"a", R"("checksum":"mine")"}}};
  std::string bytes_;
};

TEST_F(TensorFiles, StayReadableWhenTheFileIsReplaced) {
  const TensorFile opened = read_tensor_file(scratch_ / "model");
  write_tensor_file({}, scratch_ / "model");
  EXPECT_EQ(fingerprint(opened.tensors), fingerprint(file_.tensors));
  EXPECT_NE(fingerprint(opened.tensors), fingerprint({}));
  EXPECT_EQ(opened.metadata, file_.metadata);
}

TEST_F(TensorFiles, EveryCutIsRefused) {
  for (std::size_t size = 0; size < bytes_.size(); ++size) {
    EXPECT_THAT(opening(bytes_.substr(0, size)), fails_with("changed is cut short")) << size;
  }
}

TEST_F(TensorFiles, EveryFlippedBitIsRefused) {
  for (std::size_t bit = 0; bit < 8 * bytes_.size(); ++bit) {
    std::string flipped = bytes_;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << bit % 8));
    EXPECT_THAT(opening(flipped), fails_with("changed ")) << bit;
  }
}

TEST_F(TensorFiles, ANewerVersionIsRefused) {
  const std::string key = R"("format_version":")";
  bytes_[bytes_.find(key) + key.size()] = '9';
  EXPECT_THAT(opening(bytes_), fails_with("newer format version 9"));
}

TEST_F(TensorFiles, AnUnsoundGraphIsRefused) {
  const GraphData sound = read({.attributes = "a,1\n", .labels = "a,x\n"});
  const std::vector<std::function<void(GraphData&)>> faults = {
      [](GraphData& graph) {
        graph.links.ends = {{0, 1}, {0, 4}};
      },
      [](GraphData& graph) {
        graph.links.ends = {{0, 2}, {0, 1}};
      },
      [](GraphData& graph) {
        graph.links.ends = {{0, 1}, {0, 1}};
      },
      [](GraphData& graph) {
        graph.links.ends = {{1, 0}};
      },
      [](GraphData& graph) {
        graph.links.weights = {1, 0, 1};
      },
      [](GraphData& graph) {
        graph.links.relations = {0, 0, 1};
      },
      [](GraphData& graph) {
        graph.links.times = {1, 2};
      },
      [](GraphData& graph) {
        graph.schema = Schema::two_sided();
        graph.node_type = {0, 0, 0, 0};
      },
      [](GraphData& graph) { graph.schema.relations[0].target_type = 1; },
      [](GraphData& graph) { graph.split = {SplitPart::train}; },
      [](GraphData& graph) { edit_attributes(graph, [](Csr& values) { values.values[0] = -1; }); },
      [](GraphData& graph) { edit_attributes(graph, [](Csr& values) { values.offsets[1] = 9; }); },
      [](GraphData& graph) { graph.labels.of_node.columns[0] = 1; }};
  for (const auto& fault : faults) {
    GraphData graph = sound;
    fault(graph);
    EXPECT_THAT([&] { graph_from_tensors(graph_to_tensors(graph)); },
                fails_with("does not describe a graph"));
  }
}

}  // namespace
}  // namespace graphkeel
