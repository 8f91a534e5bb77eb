cmake_minimum_required(VERSION 3.25)
project(embed LANGUAGES CXX)

if(NOT TARGET jobglot::engine)
  find_package(jobglot 0.1 REQUIRED)
endif()

add_executable(embed main.cc)
target_link_libraries(embed PRIVATE jobglot::engine)
