"""Puts files into a binary."""

def embed_files(name, srcs, function):
    """Makes NAME.cc, which defines `std::span<const EmbeddedFile> FUNCTION()` in the namespace tactus.

    Args:
      name: Of the target.
      srcs: The files. Each goes by its base name.
      function: The name of the function.
    """
    native.genrule(
        name = name,
        srcs = srcs,
        outs = [name + ".cc"],
        cmd = r"""{
          echo '#include "services/web/web_options.h"'
          echo 'namespace tactus { std::span<const EmbeddedFile> %s() {'
          echo 'using namespace std::string_view_literals; static constexpr EmbeddedFile kFiles[] = {'
          for file in $(SRCS); do
            echo "{\"$${file##*/}\","
            od -An -v -tx1 "$$file" | sed 's/ /\\x/g; s/.*/"&"/'
            echo '""sv},'
          done
          echo '}; return kFiles; } }'
        } >$@""" % function,
    )
