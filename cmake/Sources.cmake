# The lists of sources. They are found by the rule that Bazel uses, and //tests/cmake:configure_test compares the two.

set(_tactus_tests "/test|_test\\.|_tests/|_fuzzer\\.")

# Sets `result` to the sources under some folders that are not for tests, as paths from the root of Tactus.
function(_tactus_find_sources result)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/*.cc" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "${_tactus_tests}")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Adds sources to a target, with one unit for each folder, as bazel/units.bzl does.
function(_tactus_add_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TACTUS_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  # gcc takes the sources of a unit for headers.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  foreach(source IN LISTS ARGN)
    # Highway includes such a file once for each instruction set, so it stands alone.
    file(STRINGS "${PROJECT_SOURCE_DIR}/${source}" kernel REGEX "hwy/foreach_target|for_each_target" LIMIT_COUNT 1)
    if(NOT kernel)
      cmake_path(GET source PARENT_PATH folder)
      string(MAKE_C_IDENTIFIER "${folder}" group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
