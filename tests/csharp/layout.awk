# Turns tactus.h into a program that prints what the compiler makes of each struct: "STRUCT - 0 SIZE", and then
# "STRUCT FIELD OFFSET SIZE" for each field.
BEGIN {
  print "#include <cstddef>\n#include <cstdio>\n\n#include \"tactus.h\"\n\nint main() {"
}
/struct tactus_[a-z_]+ \{$/ {
  name = $(NF - 1)
  printf "  std::printf(\"%s - 0 %%zu\\n\", sizeof(%s));\n", name, name
  next
}
/^\}/ { name = "" }
name != "" && /^  [a-z][^\/]*;/ {
  sub(/[[;].*/, "")
  printf "  std::printf(\"%s %s %%zu %%zu\\n\", offsetof(%s, %s), sizeof(%s::%s));\n", name, $NF, name, $NF, name, $NF
}
END { print "}" }
