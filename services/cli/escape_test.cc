#include "services/cli/escape.h"

#include "gtest/gtest.h"
#include "services/cli/table.h"

namespace tactus::cli {
namespace {

TEST(Printable, LeavesTextInAnyScriptAlone) { EXPECT_EQ(Printable("Bée 蜂 🐝 \\ '\""), "Bée 蜂 🐝 \\ '\""); }

TEST(Printable, EscapesWhatATerminalWouldActOn) {
  EXPECT_EQ(Printable(std::string("\x1b[2J\r\n\x7f") + '\0'), R"(\x1b[2J\x0d\x0a\x7f\x00)");
  EXPECT_EQ(Printable("\xc2\x9b"
                      "a\xe2\x80\xae"),
            "\\u009ba\\u202e");
}

TEST(Printable, EscapesBrokenTextByteByByte) {
  EXPECT_EQ(Printable("\x9b \xc0\x80 \xff \xe2\x80"), R"(\x9b \xc0\x80 \xff \xe2\x80)");
}

TEST(JsonString, IsValidJsonForAnyBytes) {
  EXPECT_EQ(JsonString("a\"b\\c\n\xc2\x9b\xffé"), "\"a\\\"b\\\\c\\u000a\\u009b\\ufffdé\"");
}

TEST(Table, AlignsByCharactersAndKeepsEachRowOnOneLine) {
  Table table;
  table.AddRow({"NAME", "N", ""});
  table.AddRow({"Bée\n", "2", ""});
  EXPECT_EQ(table.ToString(), "NAME     N\nBée\\x0a  2\n");
}

}  // namespace
}  // namespace tactus::cli
