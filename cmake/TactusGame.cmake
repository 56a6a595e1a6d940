# tactus_add_game, and the flags that it shares with Tactus's own targets. The installed package has this file too.
include_guard(GLOBAL)

# Declares NAME_lib, a game's rules, and NAME_client, the C API with those rules in it.
#
#   tactus_add_game(NAME [SHARED | STATIC] SOURCES file... [LIBRARIES library...])
#
# One source defines tactus::DefineGame. LIBRARIES are those that the rules need besides Tactus::sim.
function(tactus_add_game name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SHARED;STATIC" "" "SOURCES;LIBRARIES")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES OR (arg_SHARED AND arg_STATIC))
    message(FATAL_ERROR "usage: tactus_add_game(NAME [SHARED | STATIC] SOURCES file... [LIBRARIES library...])")
  endif()
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    message(FATAL_ERROR "tactus_add_game compiles C++: add CXX to the LANGUAGES of project().")
  endif()

  add_library(${name}_lib STATIC ${arg_SOURCES})
  _tactus_set_flags(${name}_lib)
  # As under Bazel, a game includes its own headers by their paths from its root.
  target_include_directories(${name}_lib PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(${name}_lib PUBLIC Tactus::sim ${arg_LIBRARIES})

  set(client ${name}_client)
  if(arg_STATIC)
    add_library(${client} STATIC)
    _tactus_hold_objects(${client} Tactus::sim_objects)
  else()
    add_library(${client} SHARED)
    _tactus_export_only_the_api(${client})
  endif()
  _tactus_hold_objects(${client} Tactus::client)
  target_sources(${client} PRIVATE $<TARGET_OBJECTS:${name}_lib>)
  target_link_libraries(${client} PUBLIC Tactus::c_header PRIVATE ${name}_lib)
endfunction()

# C++ is compiled without exceptions or RTTI, unless EXCEPTIONS follows the target.
function(_tactus_set_flags target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EXCEPTIONS" "" "")
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    CXX_SCAN_FOR_MODULES OFF
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    POSITION_INDEPENDENT_CODE ON)
  # A square root starts from a float, so the project's own flags must not loosen how floats round.
  if(MSVC)
    set(flags /fp:precise /Gy /utf-8)
    set(with_exceptions /EHsc /GR)
    set(without_exceptions /GR-)  # Microsoft's library does not support leaving exceptions out.
    if(CMAKE_CXX_COMPILER_ID STREQUAL "MSVC")
      # The tables of sines and arc tangents are worked out at compile time.
      list(APPEND flags /constexpr:steps100000000 /Zc:preprocessor)
    endif()
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
  else()
    set(flags -fno-fast-math -ffp-contract=off -ffunction-sections -fdata-sections)
    set(with_exceptions -fexceptions -frtti)
    set(without_exceptions -fno-exceptions -fno-rtti)
    if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
      list(APPEND flags -Wa,-mbig-obj)
    endif()
  endif()
  if(arg_EXCEPTIONS)
    list(APPEND flags ${with_exceptions})
  else()
    list(APPEND flags ${without_exceptions})
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
endfunction()

# Puts the objects of an object library into a library, which then needs what they need.
function(_tactus_hold_objects target objects)
  # Xcode builds no library that has only objects.
  file(CONFIGURE OUTPUT tactus_empty.cc CONTENT "")
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/tactus_empty.cc")
  target_link_libraries(${target} PRIVATE ${objects})
endfunction()

# Hidden visibility is not enough, because the standard library's templates override it.
function(_tactus_export_only_the_api target)
  if(MINGW)
    target_link_options(${target} PRIVATE -static LINKER:--gc-sections)  # With no DLL of the compiler's.
  elseif(WIN32)
    set_target_properties(${target} PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS OFF)
  elseif(APPLE)
    target_link_options(${target} PRIVATE "LINKER:-exported_symbol,_tactus_*" LINKER:-dead_strip)
  else()
    file(CONFIGURE OUTPUT tactus_exports.map CONTENT "{ global: tactus_*; local: *; };\n")
    target_link_options(${target} PRIVATE
      "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/tactus_exports.map" LINKER:--gc-sections)
    # A missing tactus::DefineGame is then an error here, and not when the game loads the library.
    # A sanitizer leaves its own symbols for the program to define.
    if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
      target_link_options(${target} PRIVATE LINKER:--no-undefined)
    endif()
  endif()
endfunction()
