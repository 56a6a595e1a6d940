# What `cmake --install` copies, for find_package(Tactus).
include(CMakePackageConfigHelpers)

set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/Tactus)
get_directory_property(targets TACTUS_TARGETS)
install(TARGETS ${targets} EXPORT TactusTargets OBJECTS DESTINATION ${CMAKE_INSTALL_LIBDIR}/tactus)
install(EXPORT TactusTargets NAMESPACE Tactus:: DESTINATION ${destination})
install(FILES clients/c/include/tactus.h TYPE INCLUDE)

# The public headers include internal ones, so all are installed.
file(GLOB_RECURSE headers RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/sim/*.h")
list(FILTER headers EXCLUDE REGEX "${_tactus_tests}")
foreach(header IN LISTS headers ITEMS sim/math/testing.h)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tactus/${folder})
endforeach()

get_directory_property(dependencies TACTUS_PACKAGES)
list(TRANSFORM dependencies REPLACE "(.+)" "find_dependency(\\1)")
list(JOIN dependencies "\n" dependencies)
configure_file(cmake/TactusConfig.cmake.in package/TactusConfig.cmake @ONLY)
write_basic_package_version_file(package/TactusConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION ${destination})
install(FILES cmake/TactusGame.cmake DESTINATION ${destination})
