# The stock game on an installed Tactus. build_test.py copies the game's sources here.
cmake_minimum_required(VERSION 3.25)
project(stock LANGUAGES C CXX)
find_package(Tactus REQUIRED)

file(GLOB guests examples/arena/*.cc examples/football/*.cc)
list(FILTER guests EXCLUDE REGEX "/game\\.cc$")
tactus_add_game(stock STATIC SOURCES stock_game.cc ${guests})

add_executable(print_hash print_hash.c)
target_link_libraries(print_hash PRIVATE stock_client)
