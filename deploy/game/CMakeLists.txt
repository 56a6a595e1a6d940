# Builds the game's client with your own compiler. Bazel builds the server.
cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(NOT EXISTS "${PROJECT_SOURCE_DIR}/third_party/tactus/CMakeLists.txt")
  execute_process(COMMAND git submodule update --init third_party/tactus
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
endif()
add_subdirectory(third_party/tactus)

# The same files as in BUILD.bazel.
file(GLOB rules CONFIGURE_DEPENDS *.cc)
tactus_add_game(game SOURCES ${rules})

add_executable(client client/main.c)
target_link_libraries(client PRIVATE game_client)
