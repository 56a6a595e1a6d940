"""Compiles the sources that a target has in one folder as one unit, which parses and instantiates their headers once.

So the private names of those sources must differ. Tests are spared that: each gets a namespace of its own.
--config=separate compiles each file by itself.
"""

_JOIN = r"""
unit=$1
shift
for source; do
  own=
  if [[ $source == *_test.cc ]]; then own="s/^namespace {$/& namespace file_$((++count)) {/; s|^}  // namespace$|}}|"; fi
  echo "#line 1 \"$source\""
  sed "$own" "$source"
done >"$unit"
"""

def _units_impl(ctx):
    groups = {}
    for source in ctx.files.srcs:
        # The ending of a test's unit is what .bazelrc knows it by.
        ending = "_test.cc" if source.basename.endswith("_test.cc") else ".cc"
        groups.setdefault(source.dirname.rpartition("/")[2] + ending, []).append(source)
    units = []
    for name, sources in groups.items():
        if len(sources) == 1:
            units += sources
            continue
        unit = ctx.actions.declare_file("%s/%s" % (ctx.label.name, name))
        ctx.actions.run_shell(
            command = _JOIN,
            arguments = [file.path for file in [unit] + sources],
            inputs = sources,
            outputs = [unit],
            mnemonic = "JoinSources",
        )
        units.append(unit)
    return [DefaultInfo(files = depset(units))]

_units = rule(implementation = _units_impl, attrs = {"srcs": attr.label_list(allow_files = [".cc"])})

def is_unit(file):
    return ".units/" in file.path

def units(name, srcs, separate):
    """Declares the units of a C++ rule.

    Args:
      name: Of the rule.
      srcs: Its sources and private headers.
      separate: Those sources that must be compiled by themselves.

    Returns:
      What the rule should take in place of `srcs`.
    """
    joined = [source for source in srcs if source.endswith(".cc") and source not in separate]
    if len(joined) < 2:
        return srcs
    _units(name = name + ".units", srcs = joined, tags = ["manual"], visibility = ["//visibility:private"])
    return [source for source in srcs if source not in joined] + select({
        Label("//bazel:separate"): joined,
        "//conditions:default": [name + ".units"],
    })
