# The libraries that Tactus needs. Each is found, or else downloaded at the version that tools/env.lock pins.
# A downloaded one is compiled into Tactus's own objects, so it adds no target, no file to ship and nothing to install.
include(FetchContent)

if(NOT TACTUS_FETCH MATCHES "^(MISSING|ALL|NONE)$")
  message(FATAL_ERROR "TACTUS_FETCH is '${TACTUS_FETCH}'. It must be MISSING, ALL or NONE.")
endif()

# Downloads a library and sets `source` to its folder. The error for one that may not be downloaded says what is NEEDED,
# and which OPTION does without it.
function(_tactus_fetch name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NEEDED;OPTION;URL;SHA256" "")
  set(advice "Install it and add its folder to CMAKE_PREFIX_PATH")
  if(arg_OPTION)
    string(APPEND advice ", or do without it by -D${arg_OPTION}=OFF")
  endif()
  if(TACTUS_FETCH STREQUAL "NONE")
    message(FATAL_ERROR "Tactus needs ${arg_NEEDED}, which was not found, and TACTUS_FETCH is NONE. ${advice}.")
  elseif(TACTUS_FETCH STREQUAL "MISSING")
    message(STATUS "Tactus needs ${arg_NEEDED}, which was not found, so it uses ${arg_URL}. With no network: ${advice}.")
  endif()
  # The folder that does not exist keeps the library's own CMakeLists.txt out.
  FetchContent_Declare(tactus_${name} URL "${arg_URL}" URL_HASH SHA256=${arg_SHA256} SOURCE_SUBDIR no-cmake)
  FetchContent_MakeAvailable(tactus_${name})
  set(source "${tactus_${name}_SOURCE_DIR}" PARENT_SCOPE)
endfunction()

# Gives a target a library that is only headers. HEADER must have a line that matches MARK, which older versions lack.
# In a download the headers are under INCLUDE. The other arguments are those of _tactus_fetch.
function(_tactus_use_headers target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "HEADER;MARK;INCLUDE" "")
  string(TOUPPER "TACTUS_${name}_INCLUDE_DIR" variable)
  if(NOT TACTUS_FETCH STREQUAL "ALL")
    find_path(${variable} "${arg_HEADER}" VALIDATOR _tactus_is_new_enough DOC "The folder that has ${arg_HEADER}")
    if(${variable})
      target_include_directories(${target} SYSTEM PRIVATE "${${variable}}")
      return()
    endif()
  endif()
  _tactus_fetch(${name} ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(${target} SYSTEM BEFORE PRIVATE "${source}/${arg_INCLUDE}")
endfunction()

function(_tactus_is_new_enough result folder)
  file(STRINGS "${folder}/${arg_HEADER}" line REGEX "${arg_MARK}" LIMIT_COUNT 1)
  if(NOT line)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Links the first of TARGETS that an installed package has, and sets `found`.
function(_tactus_link_package target package version)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "TARGETS")
  set(found FALSE PARENT_SCOPE)
  if(TACTUS_FETCH STREQUAL "ALL")
    return()
  endif()
  find_package(${package} ${version} CONFIG QUIET)
  foreach(library IN LISTS arg_TARGETS)
    if(${package}_FOUND AND TARGET ${library})
      target_link_libraries(${target} PRIVATE ${library})
      set_property(DIRECTORY APPEND PROPERTY TACTUS_PACKAGES "${package} ${version} CONFIG")
      set(found TRUE PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

function(_tactus_use_xxhash target)
  _tactus_use_headers(${target} xxhash
    HEADER xxhash.h MARK "define XXH_VERSION_MINOR +([89]|[1-9][0-9])" INCLUDE .
    NEEDED "xxHash 0.8 or later (Debian: libxxhash-dev)"
    URL https://github.com/Cyan4973/xxHash/archive/v0.8.3.tar.gz
    SHA256 aae608dfe8213dfd05d909a57718ef82f30722c392344583d3f39050c7f29a80)
endfunction()

function(_tactus_use_rapidjson target)
  _tactus_use_headers(${target} rapidjson
    HEADER rapidjson/rapidjson.h MARK "define RAPIDJSON_MINOR_VERSION [1-9]" INCLUDE include
    NEEDED "RapidJSON 1.1 or later (Debian: rapidjson-dev)"
    URL https://github.com/Tencent/rapidjson/archive/24b5e7a8b27f42fa16b96fc70aade9106cf7102f.tar.gz
    SHA256 2d2601a82d2d3b7e143a3c8d43ef616671391034bc46891a9816b79cf2d3e7a8)
endfunction()

function(_tactus_use_boost target)
  _tactus_use_headers(${target} boost
    HEADER boost/version.hpp MARK "define BOOST_VERSION 1(08[1-9]|09[0-9]|[1-9][0-9][0-9])" INCLUDE .
    NEEDED "the headers of Boost 1.81 or later (Debian: libboost-dev)" OPTION TACTUS_WEBSOCKET
    URL https://archives.boost.io/release/1.91.0/source/boost_1_91_0.tar.bz2
    SHA256 de5e6b0e4913395c6bdfa90537febd9028ea4c0735d2cdb0cd9b45d5f51264f5)
endfunction()

function(_tactus_use_highway target)
  _tactus_link_package(${target} hwy 1.4 TARGETS hwy::hwy)
  if(found)
    return()
  endif()
  _tactus_fetch(highway
    NEEDED "Highway 1.4 or later (Debian: libhwy-dev)" OPTION TACTUS_SIMD
    URL https://github.com/google/highway/archive/refs/tags/1.4.0.tar.gz
    SHA256 e72241ac9524bb653ae52ced768b508045d4438726a303f10181a38f764a453c)
  target_include_directories(${target} SYSTEM BEFORE PRIVATE "${source}")
  # These choose the instruction set at run time.
  target_sources(${target} PRIVATE "${source}/hwy/abort.cc" "${source}/hwy/targets.cc")
endfunction()

function(_tactus_use_zstd target)
  _tactus_link_package(${target} zstd 1.5 TARGETS zstd::libzstd zstd::libzstd_shared zstd::libzstd_static)
  if(found)
    return()
  endif()
  _tactus_fetch(zstd
    NEEDED "zstd 1.5 or later (Debian: libzstd-dev)" OPTION TACTUS_FILES
    URL https://github.com/facebook/zstd/archive/v1.5.7.tar.gz
    SHA256 37d7284556b20954e56e1ca85b80226768902e2edabd3b649e9e72c0c9012ee3)
  file(GLOB sources "${source}/lib/common/*.c" "${source}/lib/compress/*.c" "${source}/lib/decompress/*.c")
  target_include_directories(${target} SYSTEM BEFORE PRIVATE "${source}/lib")
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES
    COMPILE_DEFINITIONS "ZSTD_DISABLE_ASM;ZSTDLIB_VISIBLE=;ZSTDERRORLIB_VISIBLE=")
endfunction()
