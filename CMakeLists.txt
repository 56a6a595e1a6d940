# Builds sim/ and the client library with any C++20 compiler. docs/cmake.md is the manual. Only Bazel builds the server.
cmake_minimum_required(VERSION 3.25)

file(STRINGS services/telemetry/version.h version REGEX "kVersion =")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(Tactus VERSION ${version} LANGUAGES C CXX)

option(TACTUS_SIMD "Steer with SIMD, which needs Highway. The results are the same without it" ON)
option(TACTUS_FILES "Open saves and replays, which needs zstd" ON)
option(TACTUS_WEBSOCKET "Connect over the library's own WebSocket and UDP socket, which need Boost's headers" ON)
option(TACTUS_SERVER_CODE "Compile server-only systems and records, which offline play needs" ON)
option(TACTUS_UNITY_BUILD "Compile the sources of each folder as one unit, which is several times faster" ON)
option(TACTUS_INSTALL "Give `cmake --install` the package Tactus" ${PROJECT_IS_TOP_LEVEL})
set(TACTUS_FETCH MISSING CACHE STRING "Which libraries to download: MISSING, ALL or NONE")
set_property(CACHE TACTUS_FETCH PROPERTY STRINGS MISSING ALL NONE)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(GNUInstallDirs)
include(cmake/Libraries.cmake)
include(cmake/Sources.cmake)
include(cmake/TactusGame.cmake)

# Declares tactus_NAME, which is Tactus::NAME both here and in the installed package. Any further arguments
# are those of _tactus_set_flags.
function(_tactus_add_library name type)
  add_library(tactus_${name} ${type})
  add_library(Tactus::${name} ALIAS tactus_${name})
  set_target_properties(tactus_${name} PROPERTIES EXPORT_NAME ${name})
  set_property(DIRECTORY APPEND PROPERTY TACTUS_TARGETS tactus_${name})
  if(NOT type STREQUAL "INTERFACE")
    _tactus_set_flags(tactus_${name} ${ARGN})
  endif()
endfunction()

# What any file that includes a header of sim/ needs.
_tactus_add_library(sim_headers INTERFACE)
target_compile_features(tactus_sim_headers INTERFACE cxx_std_20)
target_include_directories(tactus_sim_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tactus>)
if(NOT TACTUS_SERVER_CODE)
  target_compile_definitions(tactus_sim_headers INTERFACE TACTUS_NO_SERVER_CODE)
endif()
if(WIN32)
  target_compile_definitions(tactus_sim_headers INTERFACE NOMINMAX)
endif()
if(MSVC)
  target_compile_options(tactus_sim_headers INTERFACE $<$<COMPILE_LANGUAGE:CXX>:/permissive- /bigobj>)
endif()

_tactus_add_library(c_header INTERFACE)
target_include_directories(tactus_c_header INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/clients/c/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# The objects are a target of their own, so that a game's static library can hold them.
_tactus_add_library(sim_objects OBJECT)
_tactus_find_sources(sources sim)
list(FILTER sources EXCLUDE REGEX "^sim/files/")  # They go with the client, so that only it needs zstd.
_tactus_add_sources(tactus_sim_objects ${sources})
target_link_libraries(tactus_sim_objects PRIVATE tactus_sim_headers)
_tactus_use_xxhash(tactus_sim_objects)
if(TACTUS_SIMD)
  _tactus_use_highway(tactus_sim_objects)
else()
  target_compile_definitions(tactus_sim_objects PRIVATE TACTUS_NO_SIMD)
endif()

_tactus_add_library(sim STATIC)
_tactus_hold_objects(tactus_sim tactus_sim_objects)
target_link_libraries(tactus_sim PUBLIC tactus_sim_headers)

# Gives Tactus::client the objects of a target. Every one is linked, because nothing in the library calls its API.
_tactus_add_library(client INTERFACE)
function(_tactus_add_to_client name)
  target_link_libraries(tactus_${name} PRIVATE tactus_c_header tactus_sim_headers)
  target_sources(tactus_client INTERFACE $<TARGET_OBJECTS:Tactus::${name}>)
  target_link_libraries(tactus_client INTERFACE $<LINK_ONLY:tactus_${name}>)
endfunction()
target_link_libraries(tactus_client INTERFACE tactus_c_header $<LINK_ONLY:tactus_sim>)

_tactus_add_library(core_objects OBJECT)
_tactus_find_sources(sources clients/c/core)
_tactus_add_sources(tactus_core_objects ${sources})
target_compile_definitions(tactus_core_objects PRIVATE TACTUS_EXPORTS)
_tactus_use_rapidjson(tactus_core_objects)
_tactus_add_to_client(core_objects)

_tactus_add_library(native_objects OBJECT)
_tactus_find_sources(sources clients/c/native)
if(NOT TACTUS_WEBSOCKET)
  list(REMOVE_ITEM sources clients/c/native/socket_source.cc clients/c/native/timed_udp_socket.cc)
endif()
_tactus_add_sources(tactus_native_objects ${sources})
target_compile_definitions(tactus_native_objects PRIVATE TACTUS_EXPORTS)
_tactus_add_to_client(native_objects)

if(TACTUS_FILES)
  _tactus_add_library(files_objects OBJECT)
  _tactus_find_sources(sources sim/files)
  _tactus_add_sources(tactus_files_objects ${sources})
  _tactus_use_zstd(tactus_files_objects)
  _tactus_add_to_client(files_objects)
else()
  target_compile_definitions(tactus_native_objects PRIVATE TACTUS_NO_FILES)
endif()

if(TACTUS_WEBSOCKET)
  _tactus_add_library(websocket_objects OBJECT EXCEPTIONS)
  _tactus_find_sources(sources clients/c/system clients/c/websocket clients/udp)
  _tactus_add_sources(tactus_websocket_objects ${sources})
  # Each of these includes or imitates a system's own headers, so it stands alone.
  list(FILTER sources INCLUDE REGEX "/system/|/tls_")
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  _tactus_use_boost(tactus_websocket_objects)
  find_package(Threads REQUIRED)
  set_property(DIRECTORY APPEND PROPERTY TACTUS_PACKAGES Threads)
  target_link_libraries(tactus_websocket_objects PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  if(WIN32)
    target_link_libraries(tactus_websocket_objects PRIVATE crypt32 mswsock ws2_32)
  endif()
  _tactus_add_to_client(websocket_objects)
else()
  target_compile_definitions(tactus_native_objects PRIVATE TACTUS_NO_WEBSOCKET)
endif()

if(TACTUS_INSTALL)
  include(cmake/Install.cmake)
endif()
