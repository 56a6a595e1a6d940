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

TEST(JsonLine, IsValidJsonThatNoTerminalActsOnForAnyBytes) {
  EXPECT_EQ(JsonLine("a\"b\\c\n\x1b\x7f\xc2\x9b\xe2\x80\xae\xffé"),
            "\"a\\\"b\\\\c\\n\\u001b\\u007f\\u009b\\u202e\ufffdé\"");
}

TEST(JsonLine, GivesEveryFractionOfAFixedPointNumberExactly) {
  EXPECT_EQ(JsonLine({0.399993896484375, -2.0, 0.5}), "[0.399993896484375,-2,0.5]");
  for (int raw = 0; raw < 65536; ++raw) {
    const double number = -1234 + raw / 65536.0;
    ASSERT_EQ(std::stod(JsonLine(number)), number);
  }
}

TEST(Table, AlignsByCharactersAndKeepsEachRowOnOneLine) {
  Table table;
  table.AddRow({"NAME", "N", ""});
  table.AddRow({"Bée\n", "2", ""});
  EXPECT_EQ(table.ToString(), "NAME     N\nBée\\x0a  2\n");
}

}  // namespace
}  // namespace tactus::cli
