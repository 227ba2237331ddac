cmake_minimum_required(VERSION 3.22)
project(hfile VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Build, maintain and serve Apache HBase HFiles, with no JVM and no cluster")

option(HFILE_WERROR "Treat warnings as errors" OFF)
option(HFILE_TESTS "Build the unit tests, the fuzz targets and the benchmarks" ON)
option(HFILE_FUZZ "Build the libFuzzer programs, which needs clang" OFF)
set(HFILE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wvla -Wno-format-nonliteral
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
add_link_options(LINKER:-z,relro,-z,now)
if(HFILE_WERROR)
  add_compile_options(-Werror)
endif()
if(HFILE_SANITIZE)
  add_compile_options(-fsanitize=${HFILE_SANITIZE} -fno-sanitize-recover=all -g
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HFILE_SANITIZE})
endif()
if(HFILE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Declares a layer's library from the sources in its folder; the other arguments are what it links.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# Each layer links only those before it.
add_subdirectory(libhfile)
add_subdirectory(loader)
add_subdirectory(compactor)
add_subdirectory(server)
add_subdirectory(tools)
add_subdirectory(packaging)

if(HFILE_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz)
  add_subdirectory(bench)
endif()
